#include "backends/native/address_space.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "backends/exact/shared/mappings.hpp"
#include "backends/exact/shared/shared_counters.hpp"
#include "backends/native/cache/exit_routine.hpp"
#include "harness/base/error.hpp"

namespace harness::native {
namespace {

enum PartName : uint8_t { TablesPart, LibraryArena, ProgramArena, FirstContext };

struct Part {
  uint64_t offset;
  uint64_t size;
  uint64_t protection;
};

constexpr std::array<Part, 4> kParts = {{
    {0, sizeof(Tables), PROT_READ},
    {sizeof(Tables), Arena::kSize, PROT_READ | PROT_EXEC},
    {sizeof(Tables) + Arena::kSize, Arena::kSize, PROT_READ | PROT_EXEC},
    {sizeof(Tables) + uint64_t{2} * Arena::kSize, sizeof(Context), PROT_READ | PROT_WRITE},
}};
static_assert(sizeof(Tables) % kPage == 0);

[[noreturn]] void cannot_share(int64_t number) {
  throw CannotTrace{"could not be given a code cache (" + errno_text(static_cast<int>(number)) +
                    ")"};
}

uint64_t checked(int64_t result) {
  if (has_failed(result)) cannot_share(-result);
  return static_cast<uint64_t>(result);
}

std::vector<exact::Mapping> mappings_of(const Tracee& tracee) {
  std::vector<exact::Mapping> mappings =
      exact::parse_mappings(read_file(tracee.proc("maps")).value_or(""));
  if (mappings.empty()) throw CannotTrace{"does not let its memory be read"};
  return mappings;
}

/// The preferred address of each part; 0 leaves it to the kernel. RIP-relative operands reach only
/// 2 GiB, so a position-independent program gets an arena just below it, besides the one near the
/// libraries. No part blocks the growth of the heap or lies at a round address, which a program may
/// ask for.
std::array<uint64_t, kParts.size()> choose_addresses(uint64_t lowest) {
  constexpr uint64_t kBelowTwoGibibytes = 0x7fe00000;
  constexpr uint64_t kRoomForTables = sizeof(Tables) + 16 * kPage;
  if (lowest > UINT32_MAX) return {kBelowTwoGibibytes, 0, lowest - uint64_t{2} * Arena::kSize};
  const bool fits_below = lowest >= 2 * kRoomForTables && lowest <= kBelowTwoGibibytes;
  return {fits_below ? lowest - kRoomForTables : kBelowTwoGibibytes};
}

/// The path by which another process opens the file; empty if there is no file.
std::string path_of(const CacheFile* file) {
  if (file == nullptr) return {};
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file->descriptor.get());
}

/// kGadget, and after it the path of the file.
std::string gadget_for(const CacheFile* file) {
  std::string bytes = std::string(kGadget) + path_of(file);
  bytes.resize(kGadget.size() + kRoomAfterGadget);
  return bytes;
}

/// A program may have another root, or a /proc that shows other processes.
bool can_see(const Tracee& tracee, const CacheFile& file) {
  struct stat ours{};
  struct stat theirs{};
  return ::fstat(file.descriptor.get(), &ours) == 0 &&
         ::stat(tracee.proc("root" + path_of(&file)).c_str(), &theirs) == 0 &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/// A run may have more processes than harness may have open files.
bool can_spare(const Descriptor& descriptor) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
         static_cast<rlim_t>(descriptor.get()) < limit.rlim_cur / 4;
}

void map_new_file(CacheFile& file, const std::string& path, size_t context_size) {
  const size_t size = kParts.back().offset + context_size;
  const auto file_size =
      static_cast<off_t>(kParts.back().offset + exact::SharedCounters::kSlots * context_size);
  Descriptor descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!descriptor || ::ftruncate(descriptor.get(), file_size) != 0) cannot_share(errno);
  void* const memory =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.get(), 0);
  if (memory == MAP_FAILED) cannot_share(errno);
  file.view = View(static_cast<char*>(memory), Unmap{size});
  if (can_spare(descriptor)) file.descriptor = std::move(descriptor);
  const std::string& routine = exit_routine().code;  // a child's gadget is about to be replaced
  routine.copy(file.view.get() + kParts[LibraryArena].offset, routine.size());
}

/// Replaces the first bytes that a new program runs, for the lifetime of this object.
class TemporaryGadget {
 public:
  TemporaryGadget(const Tracee& tracee, uint64_t address, std::string bytes)
      : tracee_(tracee), address_(address), bytes_(std::move(bytes)) {
    if (!tracee_.swap_code(address_, bytes_)) throw CannotTrace{"does not let its memory be read"};
  }
  TemporaryGadget(const TemporaryGadget&) = delete;
  TemporaryGadget& operator=(const TemporaryGadget&) = delete;
  ~TemporaryGadget() { tracee_.swap_code(address_, bytes_); }

 private:
  const Tracee& tracee_;
  uint64_t address_;
  std::string bytes_;
};

}  // namespace

AddressSpace::AddressSpace(Tracee& tracee, const AddressSpace* parent,
                           Instrumentation instrumentation, CachePool& pool)
    : pool_(pool),
      context_size_(sizeof(Context) + (instrumentation.logs_accesses ? sizeof(AccessLog) : 0)) {
  parent != nullptr ? share_after_fork(tracee, *parent) : share_after_exec(tracee);
  char* const file = file_->view.get();
  const auto arena = [&](PartName part) {
    return std::pair(ranges_[part].start, file + kParts[part].offset);
  };
  const CodeCache::Memory memory{
      ranges_[TablesPart].start, &tables(), {arena(LibraryArena), arena(ProgramArena)}};
  if (!file_->cache || file_->cache->memory() != memory) {
    file_->cache.emplace(memory, instrumentation);
    file_->programs.clear();
  }
  file_->programs.insert(program_);
  last_context_ = {ranges_[FirstContext].start,
                   reinterpret_cast<Context*>(file + kParts[FirstContext].offset)};
  free_contexts_.push_back(last_context_);
  for (const PartName part : {LibraryArena, ProgramArena}) {
    if (ranges_[part].start != 0) keep_out_of_core_files(tracee, ranges_[part]);
  }
}

AddressSpace::~AddressSpace() {
  if (is_abandoned_) return;
  for (const View& view : views_) ::madvise(view.get() + kPage, context_size_, MADV_REMOVE);
  pool_.give(std::move(file_));
}

void AddressSpace::share_after_exec(Tracee& tracee) {
  const exact::Mapping lowest = mappings_of(tracee).front();
  const auto wanted = choose_addresses(lowest.start);
  program_ = lowest.path;
  file_ = pool_.take(program_, [&](const CodeCache::Memory& memory) {
    return memory.tables_address == wanted[TablesPart] &&
           memory.arenas.back().first == wanted[ProgramArena];
  });
  const uint64_t start = tracee.registers().rip / kPage * kPage;
  const TemporaryGadget temporary(tracee, start, gadget_for(file_.get()));
  share(tracee, start, nullptr, wanted);
}

// The child gets another file than its parent's, at the same addresses.
void AddressSpace::share_after_fork(Tracee& tracee, const AddressSpace& parent) {
  std::array<uint64_t, kParts.size()> wanted{};
  for (size_t index = 0; index < wanted.size(); ++index)
    wanted[index] = parent.ranges_[index].start;
  program_ = parent.program_;
  file_ = pool_.take(program_, [&](const CodeCache::Memory& memory) {
    return memory.tables_address == wanted[TablesPart] &&
           memory.arenas.front().first == wanted[LibraryArena] &&
           memory.arenas.back().first == wanted[ProgramArena];
  });
  const std::string bytes = gadget_for(file_.get());
  char* const arena = parent.file_->view.get() + kParts[LibraryArena].offset;
  bytes.copy(arena + exit_routine().gadget, bytes.size());
  share(tracee, parent.gadget(), &parent, wanted);
}

/// Returns the program's descriptor for `file_`, which is made anew if it cannot open that.
uint64_t AddressSpace::open_file(Tracee& tracee, uint64_t gadget) {
  if (file_ && can_see(tracee, *file_)) {
    const int64_t opened =
        tracee.call(gadget, SYS_open, {gadget + kGadget.size(), O_RDWR | O_CLOEXEC});
    if (!has_failed(opened)) return static_cast<uint64_t>(opened);
  }
  file_ = std::make_unique<CacheFile>();
  return checked(tracee.call(gadget, SYS_memfd_create, {gadget + 2, MFD_CLOEXEC}));
}

void AddressSpace::share(Tracee& tracee, uint64_t gadget, const AddressSpace* parent,
                         std::span<const uint64_t> wanted) {
  const uint64_t theirs = open_file(tracee, gadget);
  try {
    if (!file_->view)
      map_new_file(*file_, tracee.proc("fd/" + std::to_string(theirs)), context_size_);
    for (size_t index = 0; index < kParts.size(); ++index) {
      Part part = kParts[index];
      if (index == FirstContext) part.size = context_size_;
      Range& range = ranges_.emplace_back();
      if (index == ProgramArena && wanted[index] == 0) continue;
      const uint64_t flags = parent != nullptr     ? MAP_SHARED | MAP_FIXED
                             : index == TablesPart ? MAP_SHARED | MAP_32BIT
                                                   : MAP_SHARED;
      range = {checked(tracee.call(
                   gadget, SYS_mmap,
                   {wanted[index], part.size, part.protection, flags, theirs, part.offset})),
               part.size};
    }
  } catch (const CannotTrace&) {
    tracee.call(gadget, SYS_close, {theirs});
    throw;
  }
  tracee.call(gadget, SYS_close, {theirs});
}

uint64_t AddressSpace::gadget() const {
  return ranges_[LibraryArena].start + exit_routine().gadget;
}

void AddressSpace::keep_out_of_core_files(Tracee& tracee, const Range& range) const {
  tracee.call(gadget(), SYS_madvise, {range.start, range.size, MADV_DONTDUMP});
}

// mremap with an old size of 0 maps the file of a shared mapping again, and needs no descriptor.
void AddressSpace::add_context(Tracee& tracee) {
  const uint64_t last_page = context_size_ - kPage;
  const uint64_t size = kPage + context_size_;
  if (views_.size() + 1 == exact::SharedCounters::kSlots) throw CannotTrace{"has too many threads"};
  void* const memory =
      ::mremap(reinterpret_cast<char*>(last_context_.context) + last_page, 0, size, MREMAP_MAYMOVE);
  if (memory == MAP_FAILED) cannot_share(errno);
  View view(static_cast<char*>(memory), Unmap{size});
  const uint64_t address = checked(tracee.call(
      gadget(), SYS_mremap, {last_context_.address + last_page, 0, size, MREMAP_MAYMOVE}));
  last_context_ = {address + kPage, reinterpret_cast<Context*>(view.get() + kPage)};
  views_.push_back(std::move(view));
  ranges_.push_back({address, size});
  free_contexts_.push_back(last_context_);
}

AddressSpace::ContextPlace AddressSpace::acquire_context(Tracee& tracee) {
  if (free_contexts_.empty()) add_context(tracee);
  const ContextPlace place = free_contexts_.back();
  free_contexts_.pop_back();
  Context& context = *place.context;
  context.counters = {};
  context.unrolled_counters = {};
  context.rep_starts = context.rep_ends = 0;
  context.signal_mask_address = place.address + offsetof(Context, signal_mask);
  return place;
}

bool AddressSpace::has_memory_in(uint64_t start, uint64_t end) const {
  return std::ranges::any_of(ranges_, [&](const Range& range) {
    return start < range.start + range.size && range.start < end;
  });
}

std::optional<uint64_t> AddressSpace::translate(const Tracee& tracee, uint64_t address,
                                                Arrival arrival) {
  const ReadCode read = [&tracee](auto... what) { return tracee.read(what...); };
  CodeArea* area = cache().area_at(address);
  if (area == nullptr) {
    const std::vector<exact::Mapping> mappings = mappings_of(tracee);
    const auto mapping =
        std::ranges::find_if(mappings, [&](const auto& one) { return address < one.end; });
    if (mapping == mappings.end() || address < mapping->start || !mapping->is_executable) return {};
    if (mapping->is_shared && !mapping->is_readable && !mapping->is_writable) {
      throw CannotTrace{"ran shared code that cannot be read"};
    }
    char byte = 0;
    area = &cache().add_area(
        {mapping->start, mapping->end, mapping->offset, mapping->path,
         mapping->is_writable || mapping->is_shared, tracee.read_while_running(address, &byte, 1)},
        address, read);
  }
  if (area->bytes_at(address, read).empty()) throw CannotTrace{"ran code that cannot be read"};
  try {
    return cache().translate(*area, address, arrival, read);
  } catch (const CodeCache::Full&) {
    throw CannotTrace{"ran more code than the code cache holds"};
  }
}

bool AddressSpace::translate_while_running(const Tracee& tracee, uint64_t address) {
  const ReadCode read = [&tracee](auto... what) { return tracee.read_while_running(what...); };
  CodeArea* const area = cache().area_at(address);
  if (area == nullptr || !area->extent().is_readable_while_running ||
      area->bytes_at(address, read).empty()) {
    return false;
  }
  try {
    cache().translate(*area, address, Arrival::Polling, read);
    return true;
  } catch (const CodeCache::Full&) {
    return false;
  }
}

void AddressSpace::unmap_from(Tracee& tracee) const {
  const auto unmap = [&](const Range& range) {
    if (range.size != 0)
      tracee.call_with_signals_blocked(gadget(), SYS_munmap, {range.start, range.size});
  };
  for (const Range& range : ranges_) {
    if (&range != &ranges_[LibraryArena]) unmap(range);
  }
  unmap(ranges_[LibraryArena]);  // it holds the gadget
}

void AddressSpace::abandon() {
  is_abandoned_ = true;
  cache().drop(0, UINT64_MAX);
}

}  // namespace harness::native
