#include "backends/qemu/log_modules.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "backends/qemu/log_listing.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// QEMU prints some arguments in decimal and some in hexadecimal.
uint64_t number_in(std::string_view text) {
  return (text.starts_with("0x") ? parse_hex(text) : parse_number<uint64_t>(text)).value_or(0);
}

std::optional<std::string> opened_path(const LoggedCall& call) {
  if (call.name != "open" && call.name != "openat") return std::nullopt;
  const size_t first = call.arguments.find('"') + 1;
  return std::string(call.arguments.substr(first, call.arguments.rfind('"') - first));
}

void apply_munmap(const LoggedCall& call, trace::CodeMap& code) {
  if (call.name != "munmap") return;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (arguments.size() != 2) return;
  code.unmap(number_in(arguments[0]), number_in(arguments[0]) + number_in(arguments[1]));
}

}  // namespace

struct LogModules::MapCall {
  uint64_t address;
  uint64_t length;
  bool executable;
  bool writable;
  bool is_fixed;
  bool is_anonymous;
  std::string_view descriptor;
  uint64_t offset;

  static std::optional<MapCall> of(const LoggedCall& call) {
    constexpr uint64_t kMmap2Unit = 4096;
    if (call.name != "mmap" && call.name != "mmap2") return std::nullopt;
    const std::vector<std::string_view> arguments = split(call.arguments, ',');
    if (arguments.size() != 6) return std::nullopt;
    const std::vector<std::string_view> flags = split(arguments[3], '|');
    return MapCall{.address = number_in(arguments[0]),
                   .length = number_in(arguments[1]),
                   .executable = contains(arguments[2], "PROT_EXEC"),
                   .writable = contains(arguments[2], "PROT_WRITE"),
                   .is_fixed = std::find(flags.begin(), flags.end(), "MAP_FIXED") != flags.end(),
                   .is_anonymous = contains(arguments[3], "MAP_ANONYMOUS"),
                   .descriptor = arguments[4],
                   .offset = number_in(arguments[5]) * (call.name == "mmap2" ? kMmap2Unit : 1)};
  }
};

LogModules::LogModules(std::string program, std::string loader, std::string sysroot,
                       trace::CodeMap& code)
    : program_(std::move(program)),
      loader_(std::move(loader)),
      sysroot_(std::move(sysroot)),
      code_(code) {}

std::string LogModules::host_path(const std::string& path) const {
  return path.starts_with('/') && file_exists(sysroot_ + path) ? sysroot_ + path : path;
}

void LogModules::note(const std::string& path) { add_once(paths_, path); }

// `address` is where the file's entry point, or else its first executable segment, ended up.
void LogModules::map_loaded(const std::string& path, uint64_t address, bool is_entry) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf) return;
  const std::vector<Segment>& segments = elf->segments();
  const auto code = std::find_if(segments.begin(), segments.end(), [](const Segment& segment) {
    return segment.type == PT_LOAD && segment.executable;
  });
  if (code == segments.end()) return;
  code_.map_file(path, address - (is_entry ? elf->entry() : code->address));
  note(path);
}

void LogModules::add_layout_line(std::string_view line) {
  const uint64_t address = number_in(line.substr(line.rfind(' ') + 1));
  if (line.starts_with("start_code ")) map_loaded(program_, address, false);
  if (line.starts_with("entry ") && !loader_.empty()) map_loaded(host_path(loader_), address, true);
}

void LogModules::begin_call(const LoggedCall& call) {
  has_threads_ = has_threads_ || call.name == "clone";
  if (call.name == "close") {
    const std::string descriptor(call.arguments);
    open_files_.erase(descriptor);
    closed_unplaced_ = unplaced_.erase(descriptor) != 0 || closed_unplaced_;
  }
  if (!has_threads_) return;
  apply_munmap(call, code_);
  if (const auto path = opened_path(call)) expect_library(host_path(*path));
  const std::optional<MapCall> map = MapCall::of(call);
  if (!map) return;
  if (map->is_fixed) code_.unmap(map->address, map->address + map->length);
  if (map->is_anonymous) return;
  if (map->executable && (!opened_.empty() || open_files_.contains(map->descriptor))) {
    unplaced_.emplace(map->descriptor);
  }
  if (map->is_fixed && (map->executable || map->writable)) place_library(*map);
}

void LogModules::expect_library(const std::string& path) {
  constexpr size_t kMostOpened = 16;
  // To open a pipe or a device would disturb the program.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return;
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf) return;
  opened_.push_front({path, elf->segments()});
  if (opened_.size() > kMostOpened) opened_.pop_back();
}

void LogModules::place_library(const MapCall& call) {
  const auto page = static_cast<uint64_t>(::sysconf(_SC_PAGESIZE));
  const auto is_mapped = [&](const Segment& segment) {
    return segment.type == PT_LOAD && segment.executable == call.executable &&
           segment.writable == call.writable && segment.offset - call.offset < page &&
           call.offset + call.length - (segment.offset + segment.file_size) < page;
  };
  for (auto library = opened_.begin(); library != opened_.end(); ++library) {
    const auto segment =
        std::find_if(library->segments.begin(), library->segments.end(), is_mapped);
    if (segment == library->segments.end()) continue;
    code_.map_file(library->path,
                   call.address + (segment->offset - call.offset) - segment->address);
    note(library->path);
    unplaced_.erase(std::string(call.descriptor));
    opened_.erase(library);
    return;
  }
}

void LogModules::end_call(const LoggedCall& call, std::string_view result) {
  if (has_threads_ || result.starts_with('-')) return;
  apply_munmap(call, code_);
  if (const auto path = opened_path(call)) open_files_[std::string(result)] = *path;
  const std::optional<MapCall> map = MapCall::of(call);
  if (!map) return;
  const uint64_t start = number_in(result);
  code_.unmap(start, start + map->length);
  const auto file = open_files_.find(map->descriptor);
  if (file == open_files_.end() || !map->executable) return;
  const std::string path = host_path(file->second);
  code_.map(start, start + map->length, path, map->offset);
  note(path);
}

}  // namespace harness::qemu
