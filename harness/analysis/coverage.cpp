#include "harness/analysis/coverage.hpp"

#include <map>

namespace harness {

std::vector<Coverage> coverage_of(const Run& run) {
  if (!run.profile) return {};
  std::map<std::string, Coverage> files;
  for (size_t index = 0; index < run.functions.size(); ++index) {
    const Profile::Body& body = run.profile->bodies[index];
    if (body.is_user) files[run.functions[index].file].functions.add(body.covered);
  }
  for (const Profile::File& file : run.profile->files) {
    for (const Profile::Line& line : file.lines) {
      if (!line.is_user) continue;
      Coverage& coverage = files[file.path];
      coverage.lines.add(line.hits ? std::optional(*line.hits != 0) : std::nullopt);
      for (const std::vector<uint64_t>& ways : line.branches) {
        for (const uint64_t times : ways) coverage.branches.add(times != 0);
      }
    }
  }
  std::vector<Coverage> list;
  for (auto& [path, coverage] : files) {
    coverage.file = path;
    list.push_back(std::move(coverage));
  }
  return list;
}

Coverage total_of(const std::vector<Coverage>& files) {
  Coverage total;
  for (const Coverage& file : files) {
    for (const auto part : {&Coverage::functions, &Coverage::lines, &Coverage::branches}) {
      (total.*part).covered += (file.*part).covered;
      (total.*part).all += (file.*part).all;
      (total.*part).unknown += (file.*part).unknown;
    }
  }
  return total;
}

}  // namespace harness
