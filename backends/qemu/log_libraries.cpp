#include "backends/qemu/log_libraries.hpp"

#include <elf.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/lists.hpp"
#include "harness/binary/elf_input.hpp"

namespace harness::qemu {
namespace {

/// The load bias of a file with these segments, if a loader would map it with these two calls.
std::optional<uint64_t> fit(const std::vector<Segment>& segments, const MapCall& code,
                            const MapCall& data) {
  const auto page = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
  const auto first = [&](bool Segment::* flag) {
    return find_first(segments, [&](auto& one) { return one.type == PT_LOAD && one.*flag; });
  };
  const auto is_mapped_by = [&](const Segment& segment, const MapCall& call, uint64_t size) {
    return segment.offset - call.offset < page &&
           call.offset + call.length - (segment.offset + size) < page;
  };
  const Segment* const text = first(&Segment::executable);
  const Segment* const variables = first(&Segment::writable);
  if (text == nullptr || variables == nullptr) return std::nullopt;
  // The first segment is mapped with room for all the others.
  const bool fits_code =
      code.offset == 0 ? text->offset < page : is_mapped_by(*text, code, text->file_size);
  // musl maps the zeroed part too, and glibc does not.
  const bool fits_data = is_mapped_by(*variables, data, variables->file_size) ||
                         is_mapped_by(*variables, data, variables->memory_size);
  if (!fits_code || !fits_data) return std::nullopt;
  return data.address + (variables->offset - data.offset) - variables->address;
}

}  // namespace

void LibraryFinder::read_opened() {
  for (const std::string& path : std::exchange(unread_, {})) {
    // To open a pipe or a device would disturb the program, and to map a file that it is rewriting
    // would end harness with SIGBUS.
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error) || !starts_as_elf(path)) continue;
    if (const auto elf = ElfFile::open(path)) opened_[identity_of(path)] = elf->segments();
  }
}

std::optional<LibraryFinder::Found> LibraryFinder::add_mapping(const MapCall& call) {
  if (!call.is_private_file) return std::nullopt;
  if (call.executable) code_.try_emplace(call.descriptor, call);
  if (!call.is_fixed || !call.writable) return std::nullopt;
  const auto code = code_.extract(call.descriptor);
  if (!code) return std::nullopt;
  read_opened();
  std::vector<Found> fitting;
  for (const auto& [path, segments] : opened_) {
    if (const auto bias = fit(segments, code.mapped(), call)) fitting.push_back({path, *bias});
  }
  if (fitting.size() != 1) {
    has_missed_ = true;
    return std::nullopt;
  }
  opened_.erase(fitting.front().path);
  return fitting.front();
}

void LibraryFinder::add_close(const std::string& descriptor) {
  if (code_.erase(descriptor) != 0) has_missed_ = true;
}

}  // namespace harness::qemu
