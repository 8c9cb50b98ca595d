#include "harness/analysis/profile/source_files.hpp"

#include "harness/analysis/profile/listing.hpp"
#include "harness/analysis/profile/user_code.hpp"

namespace harness::profile {

uint32_t SourceFiles::index_of(const SourcePath& path) {
  const auto [known, is_new] = by_pointers_.try_emplace({path.name.data(), path.folder.data()});
  if (!is_new) return known->second;
  const auto [same, is_first] = by_path_.try_emplace(path.full(), files_.size());
  if (is_first) {
    files_.push_back({same->first});
    is_library_.push_back(is_library_source(same->first));
  }
  return known->second = same->second;
}

SourceLine SourceFiles::line_at(const Module* module, uint64_t address) {
  if (module == nullptr || module->debug() == nullptr) return {};
  const DebugInfo::Frame frame = module->debug()->line_at(address);
  return frame.line != 0 ? SourceLine{index_of(frame.file), frame.line} : SourceLine{};
}

Profile::Line& SourceFiles::operator[](SourceLine line) {
  return lines_.try_emplace(line, Profile::Line{.number = line.line}).first->second;
}

void SourceFiles::finish() {
  for (Profile::File& file : files_) file.checksum = checksum_of_source(file.path);
  for (auto& [location, line] : lines_) {
    Profile::File& file = files_[location.file];
    if (line.is_user || !file.checksum.empty()) file.lines.push_back(std::move(line));
  }
}

}  // namespace harness::profile
