#include "backends/qemu/log_modules.hpp"

#include <elf.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"

namespace harness::qemu {
namespace {

bool is_open(const LoggedCall& call) { return call.name == "open" || call.name == "openat"; }

void apply_munmap(const LoggedCall& call, trace::CodeMap& code) {
  constexpr uint64_t kMinPageSize = 4096;
  if (call.name != "munmap") return;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (arguments.size() != 2) return;
  const uint64_t start = number_in(arguments[0]);
  if (start % kMinPageSize == 0) code.unmap(start, start + number_in(arguments[1]));
}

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

LogModules::LogModules(std::string program, std::string loader, std::string sysroot,
                       trace::CodeMap& code)
    : program_(std::move(program)),
      loader_(std::move(loader)),
      sysroot_(std::move(sysroot)),
      code_(code) {}

std::string LogModules::host_path(const std::string& path) const {
  return path.starts_with('/') && file_exists(sysroot_ + path) ? sysroot_ + path : path;
}

std::string LogModules::file_of(const LoggedCall& call) const {
  const std::string path(path_in(call));
  // These would name harness's own descriptors.
  if (path.starts_with("/proc/") || path.starts_with("/dev/fd/")) return "";
  if (path.starts_with('/')) return host_path(path);
  const bool is_from_descriptor =
      parse_number<uint16_t>(call.arguments.substr(0, call.arguments.find(','))).has_value();
  return folder_ && !is_from_descriptor ? *folder_ + path : "";
}

void LogModules::follow_folder(const LoggedCall& call) {
  if (call.name != "chdir" && call.name != "fchdir") return;
  folder_ = real_path(call.name == "chdir" ? file_of(call) : "");
  if (folder_) *folder_ += '/';
}

void LogModules::map_library(const std::string& path, uint64_t bias) {
  code_.map_file(path, bias);
  add_once(paths_, path);
}

// `address` is where the file's entry point, or else its first executable segment, ended up.
void LogModules::map_loaded(const std::string& path, uint64_t address, bool is_entry) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf) return;
  const auto is_code = [](const Segment& each) { return each.type == PT_LOAD && each.executable; };
  if (const Segment* const code = find_first(elf->segments(), is_code))
    map_library(path, address - (is_entry ? elf->entry() : code->address));
}

void LogModules::add_layout_line(std::string_view line) {
  const uint64_t address = number_in(line.substr(line.rfind(' ') + 1));
  if (line.starts_with("start_code ")) map_loaded(program_, address, false);
  if (line.starts_with("entry ") && !loader_.empty()) map_loaded(host_path(loader_), address, true);
}

void LogModules::begin_call(const LoggedCall& call) {
  has_threads_ = has_threads_ || call.name == "clone";
  follow_folder(call);
  if (call.name == "close") {
    open_files_.erase(std::string(call.arguments));
    libraries_.add_close(std::string(call.arguments));
  }
  if (!has_threads_) return;
  apply_munmap(call, code_);
  if (is_open(call) && contains(call.arguments, "O_RDONLY")) libraries_.add_open(file_of(call));
  const std::optional<MapCall> map = map_call_of(call);
  if (!map) return;
  if (map->is_fixed) code_.unmap(map->address, map->address + map->length);
  if (const auto found = libraries_.add_mapping(*map)) map_library(found->path, found->bias);
}

void LogModules::end_call(const LoggedCall& call, std::string_view result) {
  if (has_threads_ || result.starts_with('-')) return;
  apply_munmap(call, code_);
  if (is_open(call)) open_files_[std::string(result)] = file_of(call);
  const std::optional<MapCall> map = map_call_of(call);
  if (!map) return;
  const uint64_t start = number_in(result);
  code_.unmap(start, start + map->length);
  const auto file = open_files_.find(map->descriptor);
  if (file == open_files_.end() || !map->executable) return;
  if (!file_exists(file->second)) {
    has_missed_ = has_missed_ || map->is_private_file;
    return;
  }
  code_.map(start, start + map->length, file->second, map->offset);
  add_once(paths_, file->second);
}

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
