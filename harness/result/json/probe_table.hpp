#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace harness {

/// What the numbers in the reports of an instrumented image mean. It lies in a section of the image
/// that is not loaded.
struct ProbeTable {
  static constexpr int kVersion = 1;

  struct Block {
    uint64_t start = 0;
    uint64_t end = 0;
    std::optional<uint32_t> mark;  ///< absent if it had no room for a probe
  };
  /// Its index in the list is its number.
  struct Function {
    std::string symbol;
    std::optional<uint64_t>
        address;  ///< absent for one of a shared library, timed where it is called
    bool is_user = false;
    std::string skipped;  ///< why it has no probes, as a clause
    bool has_untimed_calls = false;
    bool has_unseen_calls = false;
    std::vector<Block> blocks;
    bool may_run_early = false;  ///< before the probes start
  };

  uint64_t identity = 0;
  bool is_firmware = false;
  bool has_coverage = false;
  uint64_t entry = 0;  ///< of the program as it was
  uint64_t added_code = 0;
  std::vector<Function> functions;
  uint32_t marks = 0;
  std::vector<std::string> regions;
  std::vector<std::pair<uint64_t, std::string>> replaced;  ///< the program's own bytes, by address
};

std::string to_json(const ProbeTable& table);

/// Throws Error, naming the image's `path`, if the text is damaged or of a newer version.
ProbeTable read_probe_table(std::string_view text, const std::string& path);

}  // namespace harness
