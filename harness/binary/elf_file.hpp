#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/file.hpp"

struct Elf;

namespace harness {

/// A program header.
struct Segment {
  uint32_t type = 0;
  bool executable = false;
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  uint64_t load_address = 0;
  bool writable = false;
};

/// A symbol that names code.
struct CodeSymbol {
  std::string name;      ///< without a version suffix
  uint64_t address = 0;  ///< without ARM's Thumb bit
  uint64_t size = 0;
  bool indirect = false;  ///< a GNU IFUNC: the address is that of its resolver
  bool weak = false;
};

struct Note {
  uint32_t type = 0;
  uint64_t address = 0;  ///< of `content`, if the note is loaded
  std::string_view content;
};

/// An ELF file, read through libelf. What is damaged in it reads as absent.
class ElfFile {
 public:
  /// Nothing if the file cannot be read or has no whole ELF header.
  static std::optional<ElfFile> open(const std::string& path);

  /// Takes over a handle of libelf, such as that of an archive's member.
  static std::optional<ElfFile> adopt(Elf* elf);

  /// For the readers in elf_tables.hpp, and for libdw.
  [[nodiscard]] Elf* handle() const { return elf_.get(); }
  [[nodiscard]] std::string_view image() const { return image_; }

  [[nodiscard]] uint16_t machine() const { return machine_; }
  [[nodiscard]] uint16_t type() const { return type_; }
  [[nodiscard]] uint32_t flags() const { return flags_; }
  [[nodiscard]] unsigned bits() const { return bits_; }
  [[nodiscard]] bool big_endian() const { return big_endian_; }
  [[nodiscard]] uint64_t entry() const { return entry_; }
  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }

  /// The bytes at a link-time address, to the end of their segment; empty if none are loaded there.
  [[nodiscard]] std::string_view bytes_at(uint64_t address) const;

  /// The link-time address of a place in the file; nothing if that is not loaded.
  [[nodiscard]] std::optional<uint64_t> address_of(uint64_t offset) const;

  /// Whether the file is shorter than its loaded segments.
  [[nodiscard]] bool truncated() const;

  /// The dynamic loader; empty for a static program.
  [[nodiscard]] std::string interpreter() const;

  /// Whether it has a loader or the C library's tag of a kernel. A program with neither may still
  /// be for Linux.
  [[nodiscard]] bool needs_linux() const;

  /// They point into this object.
  [[nodiscard]] std::vector<Note> notes(std::string_view owner) const;

  /// In hexadecimal; empty if there is none.
  [[nodiscard]] std::string build_id() const;

  /// The strings of the dynamic section with this tag, such as DT_NEEDED.
  [[nodiscard]] std::vector<std::string> dynamic_strings(int64_t tag) const;

  /// From the symbol table and the dynamic one.
  [[nodiscard]] std::vector<CodeSymbol> code_symbols() const;

  /// The dynamic symbols that another file must define.
  [[nodiscard]] std::vector<std::string> imports() const;

  /// The contents of the first section of a type; empty if there is none.
  [[nodiscard]] std::string_view section_of_type(uint32_t type) const;

  [[nodiscard]] bool stripped() const;

 private:
  struct Closer {
    void operator()(Elf* elf) const;
  };

  [[nodiscard]] std::string_view contents(const Segment& segment) const;

  Descriptor file_;
  std::unique_ptr<Elf, Closer> elf_;
  std::string_view image_;
  uint16_t machine_ = 0;
  uint16_t type_ = 0;
  uint32_t flags_ = 0;
  unsigned bits_ = 0;
  bool big_endian_ = false;
  uint64_t entry_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace harness
