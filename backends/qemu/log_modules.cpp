#include "backends/qemu/log_modules.hpp"

#include <elf.h>

#include <algorithm>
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

void LogModules::add_call(const LoggedCall& call) {
  constexpr uint64_t kMmap2Unit = 4096;
  if (call.result.starts_with('-')) return;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (call.name == "open" || call.name == "openat") {
    const size_t first = call.arguments.find('"') + 1;
    open_files_[std::string(call.result)] =
        call.arguments.substr(first, call.arguments.rfind('"') - first);
  } else if (call.name == "munmap" && arguments.size() == 2) {
    code_.unmap(number_in(arguments[0]), number_in(arguments[0]) + number_in(arguments[1]));
  } else if ((call.name == "mmap" || call.name == "mmap2") && arguments.size() == 6) {
    const uint64_t start = number_in(call.result);
    const uint64_t length = number_in(arguments[1]);
    const auto file = open_files_.find(arguments[4]);
    code_.unmap(start, start + length);
    if (file == open_files_.end() || arguments[2].find("PROT_EXEC") == std::string_view::npos) {
      return;
    }
    const std::string path = host_path(file->second);
    code_.map(start, start + length, path,
              number_in(arguments[5]) * (call.name == "mmap2" ? kMmap2Unit : 1));
    note(path);
  }
}

}  // namespace harness::qemu
