#include "harness/analysis/profile/source_files.hpp"

#include <algorithm>

#include "harness/analysis/profile/listing.hpp"
#include "harness/analysis/profile/user_code.hpp"

namespace harness::profile {

uint32_t SourceFiles::index_of(const SourcePath& path) {
  const auto [known, is_new] = by_pointers_.try_emplace({path.name.data(), path.folder.data()});
  if (!is_new) return known->second;
  const auto [same, is_first] = by_path_.try_emplace(path.full(), files_.size());
  if (is_first) {
    files_.push_back({same->first});
    positions_.emplace_back();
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
  std::vector<Profile::Line>& lines = files_[line.file].lines;
  const auto number_at = [&](uint32_t position) { return lines[position - 1].number; };
  const uint32_t known = positions_[line.file].find(
      line.line, [&](uint32_t one) { return number_at(one) == line.line; });
  if (known != 0) return lines[known - 1];
  // A vector that doubled would leave a quarter of the largest list in a profile unused.
  if (lines.size() == lines.capacity()) lines.reserve(lines.size() + lines.size() / 8 + 8);
  lines.push_back({.number = line.line});
  positions_[line.file].add(static_cast<uint32_t>(lines.size()), number_at);
  return lines.back();
}

void SourceFiles::finish() {
  positions_ = {};
  for (Profile::File& file : files_) {
    file.checksum = checksum_of_source(file.path);
    if (file.checksum.empty())
      std::erase_if(file.lines, [](const Profile::Line& line) { return !line.is_user; });
    std::ranges::sort(file.lines, {}, &Profile::Line::number);
    file.lines.shrink_to_fit();
  }
}

}  // namespace harness::profile
