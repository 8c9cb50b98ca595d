#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/exact/ledger/code_files.hpp"
#include "backends/exact/ledger/crashes.hpp"
#include "backends/exact/ledger/divergence.hpp"
#include "backends/exact/ledger/shortage.hpp"
#include "harness/base/file.hpp"
#include "harness/trace/call_book.hpp"
#include "harness/trace/flow_book.hpp"
#include "harness/trace/inlined_code.hpp"
#include "harness/trace/machine_history.hpp"
#include "harness/trace/memory/memory_book.hpp"
#include "harness/trace/overlap_recorder.hpp"
#include "harness/trace/region_book.hpp"
#include "harness/trace/tally.hpp"

namespace harness::exact {

/// A list of distinct strings that many processes append to without a lock. When it is full,
/// further strings are dropped.
class SharedList {
 public:
  /// Returns the number by which `at` finds it: below 2^16, and 0 if it was dropped.
  uint32_t add(std::string_view text);
  [[nodiscard]] std::string_view at(uint32_t number) const;
  [[nodiscard]] std::vector<std::string> entries() const;
  [[nodiscard]] std::vector<std::pair<uint32_t, std::string>> numbered() const;

 private:
  std::atomic<uint32_t> used_;
  std::array<char, size_t{1} << 16U> bytes_;
};

/// The memory that harness shares with the plugin in every process of a run. Counts are written
/// here as they happen, so they outlive exec and any signal. It starts as zero bytes, and only the
/// pages in use take memory.
struct Ledger {
  /// A thread has a slot to itself, on cache lines of its own. A slot is never cleared: the next
  /// thread to claim it adds to what it holds.
  struct alignas(128) Slot {
    trace::Tally tally;
    std::atomic<pid_t> owner;  ///< the process of the thread that has it; 0 if it is free
  };
  static constexpr uint32_t kSlots = 1U << 16U;  ///< threads alive at once

  struct Inlined {
    uint32_t file;  ///< in `inlined_files`
    trace::InlinedRange range;
  };
  static constexpr uint32_t kMostInlined = 1U << 16U;

  uint64_t size;  ///< of this struct and of any book after it, to catch another build's plugin
  pid_t creator;
  int creator_descriptor;
  uint32_t settings_size;
  std::array<char, size_t{1} << 16U> settings;
  SharedList inlined_files;
  uint32_t inlined_count;
  std::array<Inlined, kMostInlined> inlined;  ///< the watched function's copies

  std::atomic<uint32_t> slots_used;
  std::atomic<uint32_t> slotless_threads;
  std::atomic<uint32_t> new_threads;
  std::atomic<uint32_t> forks;
  std::atomic<uint32_t> programs_started;  ///< that ran an instruction under the plugin
  std::atomic<uint32_t> execs;             ///< of an emulator with the plugin
  std::atomic<uint32_t> uncounted_execs;   ///< of a program on the real CPU
  SharedList uncounted_programs;
  SharedList modules;  ///< the files that code ran from, when their symbols are needed
  Shortage shortage;
  Divergences divergences;
  Crashes crashes;
  CodeFiles code_files;
  SharedList code_paths;

  /// Of a whole emulated machine, which counts in the first slot.
  trace::MachineHistory machine;
  alignas(128) trace::Count place;  ///< the address of the instruction that began last

  trace::RegionBook regions;
  trace::OverlapBook overlaps;
  std::array<Slot, kSlots> slots;
};

struct LedgerUnmapper {
  size_t size;
  void operator()(Ledger* ledger) const;
};
using LedgerMapping = std::unique_ptr<Ledger, LedgerUnmapper>;

/// What follows a ledger in its file.
enum class Annex { None, Flows, Memory, FlowsAndCalls };

/// Makes a ledger in a file with no name, which vanishes with its last user.
LedgerMapping create_ledger(std::string_view settings, Descriptor& file, Annex annex = Annex::None);

/// Each is null unless the ledger was made with that annex.
trace::FlowBook* flows_of(Ledger& ledger);
trace::CallBook* calls_of(Ledger& ledger);
trace::MemoryBook* memory_of(Ledger& ledger);

/// Null if the descriptor is not a ledger of this build.
LedgerMapping map_ledger(int descriptor);

/// Throws Error if they do not fit.
void write_settings(Ledger& ledger, std::string_view settings);

/// `code` has at most kMostInlined ranges.
void write_inlined(Ledger& ledger, const trace::InlinedCode& code);
trace::InlinedCode read_inlined(const Ledger& ledger);

/// By which the processes of a run can open it.
std::string path_of(const Ledger& ledger);

/// Opens the ledger's file again, to be inherited across exec. Fails once harness is gone.
Descriptor reopen_ledger(const Ledger& ledger);

/// Null if every slot is taken.
Ledger::Slot* claim_slot(Ledger& ledger, pid_t process);
void release_slot(Ledger::Slot& slot, pid_t process);

/// The slots that have ever been claimed.
std::span<Ledger::Slot> used_slots(Ledger& ledger);

/// Their tallies, as they are whenever the function is called.
trace::OverlapRecorder::Tallies tallies_of(Ledger& ledger);

}  // namespace harness::exact
