#include "backends/runner/region_channel.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/error.hpp"
#include "harness/trace/marker.hpp"

namespace harness {

Runtime look_for_runtime(const std::string& program, const LibrarySearch& search) {
  const LoadedFiles files = files_loaded_with(program, search);
  for (const std::string& path : files.paths) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (elf && trace::has_region_runtime(*elf)) return Runtime::Present;
  }
  return files.closed ? Runtime::Absent : Runtime::Possible;
}

RegionChannel::RegionChannel() : file_(::memfd_create("harness-regions", MFD_CLOEXEC)) {
  constexpr size_t kLength = 32;
  if (!file_) throw_system_error("make a channel for regions");
  path_ = "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file_.get());
  path_.insert(0, kLength - path_.size(), '/');
}

void RegionChannel::announce(Environment& environment, bool exact) const {
  set_variable(environment, "HARNESS_RUNNER=" + std::string(exact ? "exact:" : "probe:") + path_);
}

std::string RegionChannel::contents() const {
  ::lseek(file_.get(), 0, SEEK_SET);
  return read_all(file_.get()).value_or("");
}

}  // namespace harness
