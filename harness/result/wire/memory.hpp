#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/wire/record.hpp"

namespace harness {

/// What one report of firmware says of its stacks and its heap (docs/reference/bare-metal.md).
class WireMemory {
 public:
  /// Ignores records of other types.
  void add(WireRecord record);

  /// Fills in `run.memory`, and marks the run incomplete if a stack or the heap ran out.
  void describe(Run& run) const;

  /// Gives `region` the counter `stack_peak`, if its record speaks of the stack.
  void describe_region(const WireRecord& record, Region& region, Run& run) const;

 private:
  [[nodiscard]] Counter mark_of(uint64_t bytes) const;

  std::map<std::string, WireRecord> stacks_;  // by task; the main one has no name
  std::optional<WireRecord> heap_;
};

/// Takes the greater of each number, as for two boots of one program.
void add_memory(std::vector<Counter>& memory, const std::vector<Counter>& more);

/// Gives a damaged report the numbers that it has lost, as far as an earlier one bounds them.
void fill_in_memory(std::vector<Counter>& later, const std::vector<Counter>& earlier);

}  // namespace harness
