#include "harness/binary/elf_input.hpp"

#include <ar.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness {
namespace {

using namespace std::string_view_literals;

constexpr const char* kNameElf = "name an ELF program, library, object or archive";
constexpr const char* kNameOriginal = "name the ELF file that it was made from";
constexpr const char* kCopyAgain = "build or copy it again";
constexpr const char* kLinkFirst = "name the linked program, or compile without -flto";

struct OtherFormat {
  std::string_view magic;
  const char* what;
  const char* remedy;
};

constexpr std::array<OtherFormat, 9> kOtherFormats = {{
    {"!<thin>\n", "a thin archive, which only names its members", "name a member, or the program"},
    {"BC\xc0\xde", "LLVM bitcode, with no machine code yet", kLinkFirst},
    {"\xde\xc0\x17\x0b", "LLVM bitcode, with no machine code yet", kLinkFirst},
    {"UF2\nWQ]\x9e", "a UF2 image, with no sections or symbols", kNameOriginal},
    {"\x27\x05\x19\x56", "a U-Boot image, with no sections or symbols", kNameOriginal},
    {"MZ\x90\0"sv, "a Windows program, not ELF", kNameElf},
    {"\xcf\xfa\xed\xfe", "a Mach-O file, not ELF", kNameElf},
    {"\x1f\x8b", "compressed with gzip", "unpack it first"},
    {"PK\x03\x04", "a ZIP file", "unpack it first"},
}};

std::optional<OtherFormat> other_format_of(std::string_view head) {
  for (const OtherFormat& other_format : kOtherFormats) {
    if (head.starts_with(other_format.magic)) return other_format;
  }
  if (head.starts_with("\xef\xbb\xbf")) head.remove_prefix(3);
  constexpr size_t kShortestRecord = 9;
  const std::string_view record = head.substr(0, head.find_first_of("\r\n"));
  if (record.size() < kShortestRecord || !starts_with_any(record, {":", "S"}) ||
      record.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string_view::npos) {
    return std::nullopt;
  }
  return OtherFormat{"",
                     record[0] == ':' ? "an Intel HEX file, with no sections or symbols"
                                      : "an S-record file, with no sections or symbols",
                     kNameOriginal};
}

std::string head_of(const std::string& path) { return read_start(path, 512).value_or(""); }

Descriptor open_regular(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) {
    throw Error("cannot read " + quote(path) + ": " + errno_text(errno), kNameElf);
  }
  if (S_ISDIR(status.st_mode)) throw Error(quote(path) + " is a folder", kNameElf);
  if (!S_ISREG(status.st_mode)) throw Error(quote(path) + " is not a regular file", kNameElf);
  return file;
}

[[noreturn]] void reject_other(const std::string& path, std::string_view head) {
  const std::string name = quote(path);
  if (head.empty()) throw Error(name + " is empty", kCopyAgain);
  if (head.starts_with(ELFMAG)) throw Error(name + " has a broken ELF header", kCopyAgain);
  if (head.starts_with(ARMAG)) throw Error(name + " is an archive", "name a linked program");
  if (const std::optional<OtherFormat> other_format = other_format_of(head)) {
    throw Error(name + " is " + other_format->what, other_format->remedy);
  }
  if (contains(head, "GNU ld script") || head.starts_with("INPUT(")) {
    throw Error(name + " is a linker script that stands for a library",
                "name a file that it lists");
  }
  if (contains(head, "\0"sv) || lower_case(path).ends_with(".bin")) {
    throw Error(name + " is not ELF; a raw image has no sections or symbols", kNameOriginal);
  }
  throw Error(name + " is not an ELF file", kNameElf);
}

/// GCC marks an object that holds only its intermediate language with a common symbol.
bool is_slim_lto(const ElfFile& elf, const std::vector<Section>& sections) {
  const auto is_lto = [](const Section& section) { return section.name.starts_with(".gnu.lto_"); };
  if (elf.type() != ET_REL || std::none_of(sections.begin(), sections.end(), is_lto)) return false;
  return find_by(symbols_of(elf), &Symbol::name, "__gnu_lto_slim") != nullptr;
}

/// `objcopy --only-keep-debug` keeps the headers of the sections and drops their bytes, and a
/// `.dwo` file never had any.
bool has_only_debug_data(const std::vector<Section>& sections) {
  bool is_hollow = false;
  for (const Section& section : sections) {
    if (section.size == 0 || section.type == SHT_NOTE) continue;
    if (section.allocated() && section.has_contents()) return false;
    is_hollow =
        is_hollow || (section.allocated() && !section.writable()) || section.name.ends_with(".dwo");
  }
  return is_hollow;
}

void check_whole(const ElfFile& elf, const std::string& name) {
  if (elf.type() == ET_CORE) throw Error(name + " is a core dump", "name the program");
  GElf_Ehdr header;
  gelf_getehdr(elf.handle(), &header);
  const std::vector<Section> sections = sections_of(elf);
  const auto cut_short = [&](const std::string& what) {
    return Error(name + " is truncated or corrupt: " + what + " past its end", kCopyAgain);
  };
  if (header.e_shoff != 0 && (sections.empty() || sections.size() < header.e_shnum)) {
    throw cut_short("its table of sections lies");
  }
  if (sections.empty() && elf.truncated()) throw cut_short("its segments lie");
  const uint64_t last_address = elf.bits() == 64 ? UINT64_MAX : uint64_t{1} << 32U;
  constexpr uint64_t kLargest = uint64_t{1} << 47U;  // a process's whole address space
  for (const Section& section : sections) {
    if (section.has_contents() && section.bytes.size() < section.size) {
      throw cut_short("section " + quote(section.name) + " lies");
    }
    if (section.allocated() &&
        (section.size > kLargest || section.size > last_address - section.address)) {
      throw Error(name + " is corrupt: section " + quote(section.name) + " fits in no memory",
                  kCopyAgain);
    }
  }
  if (has_only_debug_data(sections)) {
    throw Error(name + " holds only debug information, with no code or data",
                "name the file that it was split from");
  }
  if (is_slim_lto(elf, sections)) {
    throw Error(name + " was compiled with -flto and has no machine code yet", kLinkFirst);
  }
}

std::vector<std::string> for_each_member(const std::string& path, const Descriptor& file,
                                         const ObjectVisitor& visit) {
  const std::unique_ptr<Elf, int (*)(Elf*)> archive(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr),
                                                    elf_end);
  size_t length = 0;
  const char* const bytes = elf_rawfile(archive.get(), &length);
  const std::string_view image(bytes, bytes != nullptr ? length : 0);
  std::vector<std::string> others;
  size_t end = SARMAG;
  for (Elf_Cmd command = ELF_C_READ_MMAP; archive && command != ELF_C_NULL && end < image.size();) {
    std::unique_ptr<Elf, int (*)(Elf*)> member(elf_begin(file.get(), command, archive.get()),
                                               elf_end);
    const Elf_Arhdr* const header = member ? elf_getarhdr(member.get()) : nullptr;
    if (header == nullptr || header->ar_size < 0) break;
    const std::string name = header->ar_name;
    // libelf shortens a member that the file ends in, so the header's own figure is read.
    const std::string_view stated = image.substr(end + offsetof(ar_hdr, ar_size), 10);
    const size_t size = parse_number<size_t>(trim(stated)).value_or(image.size());
    const std::string_view contents = image.substr(end + sizeof(ar_hdr), size);
    if (contents.size() < size) break;
    end += sizeof(ar_hdr) + size + size % 2;
    command = elf_next(member.get());
    if (name == "/" || name == "//" || name == "/SYM64/") continue;
    const std::string place = std::string(path).append("(").append(name).append(")");
    if (const std::optional<ElfFile> elf = ElfFile::adopt(member.release())) {
      check_whole(*elf, quote(place));
      visit(name, *elf);
    } else if (contents.starts_with(ELFMAG) || other_format_of(contents)) {
      reject_other(place, contents);
    } else {
      others.push_back(name);
    }
  }
  if (end < image.size() || image.empty()) {
    throw Error(quote(path) + " is a truncated or corrupt archive", kCopyAgain);
  }
  return others;
}

}  // namespace

bool starts_as_elf(const std::string& path) { return read_start(path, SELFMAG) == ELFMAG; }

bool is_object_file(const std::string& path) {
  const std::string head = head_of(path);
  return head.starts_with(ELFMAG) || head.starts_with(ARMAG) || other_format_of(head);
}

ElfFile open_elf(const std::string& path) {
  open_regular(path);  // for its errors
  std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf) reject_other(path, head_of(path));
  check_whole(*elf, quote(path));
  return std::move(*elf);
}

std::vector<std::string> for_each_object(const std::string& path, const ObjectVisitor& visit) {
  elf_version(EV_CURRENT);
  const Descriptor file = open_regular(path);
  if (head_of(path).starts_with(ARMAG)) return for_each_member(path, file, visit);
  visit("", open_elf(path));
  return {};
}

}  // namespace harness
