#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/native/cache_file.hpp"
#include "backends/native/tracee.hpp"

namespace harness::native {

/// Thrown when the engine cannot go on with a program. The tracer then detaches, and the rest of
/// the program runs uncounted.
struct CannotTrace {
  std::string reason;  ///< a clause about the program: "uses the GS register"
  std::string remedy = "try --backend qemu";
};

/// The memory that harness shares with one address space: the tables, the code cache, and a Context
/// for each thread. The program has no descriptor for its file.
class AddressSpace {
 public:
  struct ContextPlace {
    uint64_t address = 0;
    Context* context = nullptr;
  };

  /// Maps it into a process that has just exec'ed, or that has been forked from `parent` if that is
  /// not null. Signals must be blocked. The cache comes from `pool` if it can, and goes there in
  /// the end.
  AddressSpace(Tracee& tracee, const AddressSpace* parent, Instrumentation instrumentation,
               CachePool& pool);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace();

  [[nodiscard]] CodeCache& cache() { return *file_->cache; }
  [[nodiscard]] Tables& tables() { return *reinterpret_cast<Tables*>(file_->view.get()); }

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
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
  };

  void share_after_exec(Tracee& tracee);
  void share_after_fork(Tracee& tracee, const AddressSpace& parent);
  uint64_t open_file(Tracee& tracee, uint64_t gadget);
  void share(Tracee& tracee, uint64_t gadget, const AddressSpace* parent,
             std::span<const uint64_t> wanted);
  void keep_out_of_core_files(Tracee& tracee, const Range& range) const;
  void add_context(Tracee& tracee);

  CachePool& pool_;
  size_t context_size_;  // with the AccessLog, if there is one
  std::string program_;
  std::unique_ptr<CacheFile> file_;
  std::vector<View> views_;    // one for each Context after the first
  std::vector<Range> ranges_;  // the program's: as kParts, then one for each further Context
  ContextPlace last_context_;
  std::vector<ContextPlace> free_contexts_;
  bool is_abandoned_ = false;
  bool has_unrestartable_waits_ = false;
};

}  // namespace harness::native
