#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/native/cache/code_cache.hpp"
#include "backends/native/tracee.hpp"

namespace harness::native {

/// Thrown when the engine cannot go on with a program. The tracer then detaches, and the rest of
/// the program runs uncounted.
struct CannotTrace {
  std::string reason;  ///< a clause about the program: "uses the GS register"
  std::string remedy = "try --backend qemu";
};

/// The memory that harness shares with one address space: the tables, the code cache, and a Context
/// for each thread. It is a file with no name and no open descriptor.
class AddressSpace {
 public:
  struct ContextPlace {
    uint64_t address = 0;
    Context* context = nullptr;
  };

  /// Maps it into a process that has just exec'ed, or that has been forked from `parent` if that is
  /// not null. Signals must be blocked.
  AddressSpace(Tracee& tracee, const AddressSpace* parent, Instrumentation instrumentation);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace() = default;

  [[nodiscard]] CodeCache& cache() { return *cache_; }
  [[nodiscard]] Tables& tables() { return *reinterpret_cast<Tables*>(views_.front().get()); }

  /// The address of a copy of kGadget.
  [[nodiscard]] uint64_t gadget() const;

  /// An empty Context for a new thread. Signals must be blocked.
  ContextPlace acquire_context(Tracee& tracee);
  void release(const ContextPlace& place) { free_contexts_.push_back(place); }

  /// Whether any of the shared memory lies in the range.
  [[nodiscard]] bool has_memory_in(uint64_t start, uint64_t end) const;

  /// The address in the cache at which a thread resumes to run the program from `address`. Nothing
  /// if that address is not executable.
  std::optional<uint64_t> translate(const Tracee& tracee, uint64_t address, Arrival arrival);

  /// Translates `address` and adds its lookup entry while the thread runs. Returns false if the
  /// thread has to stop for that.
  bool translate_while_running(const Tracee& tracee, uint64_t address);

  /// Drops all translations for good, so that every thread soon leaves the cache.
  void abandon();
  [[nodiscard]] bool is_abandoned() const { return is_abandoned_; }

  /// Unmaps the shared memory from the program. None of its threads may be in the cache.
  void unmap_from(Tracee& tracee) const;

  /// Whether its threads may wait in calls that fail with EINTR on any interruption.
  void note_unrestartable_waits() { has_unrestartable_waits_ = true; }
  [[nodiscard]] bool has_unrestartable_waits() const { return has_unrestartable_waits_; }

 private:
  struct Unmap {
    size_t size;
    void operator()(char* memory) const;
  };
  using View = std::unique_ptr<char, Unmap>;
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
  };

  void share(Tracee& tracee, uint64_t gadget, const AddressSpace* parent);
  void keep_out_of_core_files(Tracee& tracee, const Range& range) const;
  void add_context(Tracee& tracee);

  std::vector<View> views_;    // the whole file up to the first Context's end, then one for each
  std::vector<Range> ranges_;  // the program's: as kParts, then one for each further Context
  ContextPlace last_context_;
  std::vector<ContextPlace> free_contexts_;
  std::optional<CodeCache> cache_;
  bool is_abandoned_ = false;
  bool has_unrestartable_waits_ = false;
};

}  // namespace harness::native
