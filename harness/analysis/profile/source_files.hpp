#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/analysis/symbols/module.hpp"
#include "harness/base/hash_index.hpp"
#include "harness/result/profile.hpp"

namespace harness::profile {

struct SourceLine {
  uint32_t file = Profile::kNone;
  uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;  // NOLINT(*-nullptr)
};

/// Lists the source files of a profile as they turn up, and collects their lines.
class SourceFiles {
 public:
  explicit SourceFiles(std::vector<Profile::File>& files) : files_(files) {}

  uint32_t index_of(const SourcePath& path);

  /// It has no file if nothing says where the instruction came from.
  SourceLine line_at(const Module* module, uint64_t address);

  [[nodiscard]] const std::string& path(uint32_t file) const { return files_[file].path; }
  [[nodiscard]] bool is_library(uint32_t file) const { return is_library_[file]; }

  /// The reference holds until the next call.
  Profile::Line& operator[](SourceLine line);

  /// Puts the lines of each file in order. Those of a library whose source is not here are left
  /// out.
  void finish();

 private:
  std::vector<Profile::File>& files_;
  std::vector<bool> is_library_;
  std::map<std::pair<const char*, const char*>, uint32_t> by_pointers_;
  std::map<std::string, uint32_t> by_path_;
  /// For each file, where each line is in its list, from 1. That is in no order until `finish`.
  std::vector<HashIndex<uint32_t>> positions_;
};

}  // namespace harness::profile
