#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "harness/trace/thread_counts.hpp"

namespace harness::exact {

/// Where a thread was when a fault ended its process.
struct FaultSite {
  uint64_t address = 0;
  uint32_t instructions = 1;  ///< the one that faulted is among so many from `address` on
  InstructionSet set = InstructionSet::X86_64;
  bool is_in_handler = false;  ///< of a signal
  std::string path;            ///< of the file that the code came from; empty for none
  uint64_t offset = 0;         ///< in that file
};

/// The block that a thread entered last, with no file yet; nothing if it is known to have finished.
std::optional<FaultSite> unfinished_block(const trace::ThreadCounts& counts);

/// "SIGILL came from 0x1139 ('ud2', a.c:2) in main of 'a'", with addresses as they were linked.
/// `sites` has one for each thread that it may have been.
std::string describe_fault(int signal, std::span<const FaultSite> sites);

/// "'ud2', a.c:2", or as much of that as is known, for an address as it was linked.
std::string instruction_and_line(const std::string& path, uint64_t address, InstructionSet set);

/// "a.c:2" for an address of a file as it was linked; empty if its DWARF does not tell, and in a
/// build without libdw.
std::string source_line(const std::string& path, uint64_t address);

}  // namespace harness::exact
