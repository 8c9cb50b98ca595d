#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/function_table.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/machine_history.hpp"

namespace harness::trace {

/// Where an ARM core's exceptions lead. Engines cannot read VTOR or VBAR, so this goes by the image
/// and by where the core has been seen to go.
class Vectors {
 public:
  Vectors(const ElfFile& image, bool is_microcontroller);

  /// The first instruction ran at `address`, which singles out a Cortex-M's vector table.
  void note_reset(uint64_t address);

  /// Each block is shown here before it runs.
  void note_block(const Block& block);

  /// For a block that no branch led to.
  Exception learn(const Block& to);

  /// For a block that a computed branch at the end of `from` might also have led to.
  [[nodiscard]] Exception guess(const Block& from, const Block& to) const;

  /// Whether a guess for the block rests on a table, or on an exception that was certain.
  [[nodiscard]] bool is_known(const Block& to) const {
    return handlers_.contains(to.address) || tables_.contains(table_around(to.address));
  }

  [[nodiscard]] bool is_microcontroller() const { return is_microcontroller_; }

 private:
  void read_table(std::string_view table);
  [[nodiscard]] Exception by_offset(uint64_t address) const;
  [[nodiscard]] uint64_t table_around(uint64_t address) const;

  const ElfFile& image_;
  bool is_microcontroller_;
  bool has_probes_ = false;
  FunctionTable functions_;
  std::unordered_map<uint64_t, Exception> handlers_;  // of a Cortex-M
  std::unordered_set<uint64_t> tables_;               // of any other core
  std::unordered_set<uint64_t> return_addresses_;
  std::unordered_set<uint64_t> entries_;
  std::unordered_set<uint64_t> thunks_;
};

}  // namespace harness::trace
