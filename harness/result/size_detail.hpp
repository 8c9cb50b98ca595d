#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The inventory of a file: each byte that it takes in memory, once.
namespace harness {

/// The column of GNU `size` that counts a section.
enum class SizeColumn : uint8_t { Text, Data, Bss };
std::string_view to_string(SizeColumn column);

/// An allocated section. Those of one name in an archive's members are one, at address 0.
struct SizeSection {
  std::string name;
  uint64_t address = 0;  ///< where it runs
  uint64_t load_address = 0;
  uint64_t size = 0;
  SizeColumn column = SizeColumn::Text;
  bool code = false;
  bool flash = false;       ///< its bytes are stored in the image
  bool ram = false;         ///< it takes RAM when the program runs
  bool per_thread = false;  ///< thread-local: each thread has a copy
  bool eeprom = false;
};

enum class Owner : uint8_t {
  Unknown,
  User,
  Runtime,  ///< the C and C++ libraries, start-up files and the compiler's helpers, and harness's
  Vendor,   ///< a chip maker's SDK, a well-known RTOS, or a library that the system has installed
};
std::string_view to_string(Owner owner);

/// Where bytes came from. What is not known is empty.
struct SizeOrigin {
  std::string file;     ///< the source that was compiled
  std::string object;   ///< an archive's member, or an object that a map names
  std::string library;  ///< the archive's file name: "libc.a"
  Owner owner = Owner::Unknown;
  bool guessed = false;  ///< from names and the order of linking, not from DWARF or a map

  friend auto operator<=>(const SizeOrigin&, const SizeOrigin&) = default;  // NOLINT(*-nullptr)
};

struct SizeItem {
  enum class Kind : uint8_t {
    Function,  ///< with its literal pools and jump tables
    Variable,  ///< constants too
    Padding,
    Unattributed,  ///< no symbol covers it: string literals, the linker's tables
    Stack,         ///< reserved
    Heap,
    StackAndHeap,
  };
  /// A function whose body was copied into this one, from DWARF.
  struct Inlined {
    std::string symbol;  ///< mangled, if DWARF has that
    uint64_t size = 0;   ///< of all its copies here, with what was inlined into them
  };

  Kind kind = Kind::Unattributed;
  bool local = false;    ///< a static symbol, whose name may repeat
  bool guessed = false;  ///< no symbol gives its extent
  uint32_t section = 0;  ///< an index into SizeDetail::sections
  uint32_t origin = 0;   ///< an index into SizeDetail::origins
  uint32_t line = 0;
  uint32_t fingerprint = 0;  ///< of a function's code, to know it under another name; 0 if unknown
  uint64_t address = 0;      ///< in an object or an archive, the offset in the object's own section
  uint64_t size = 0;
  std::optional<uint64_t> instructions;  ///< without padding; absent if they were not counted
  std::string symbol;                    ///< mangled; empty if it has none
  std::vector<std::string> aliases;
  std::vector<std::string> folded;  ///< those of them that are other functions with the same code
  std::vector<Inlined> inlined;
};
std::string_view to_string(SizeItem::Kind kind);

/// A memory of the target.
struct SizeRegion {
  std::string name;
  uint64_t origin = 0;
  std::optional<uint64_t> length;  ///< absent if the region was inferred from the segments
  uint64_t used = 0;               ///< by sections and their alignment
  uint64_t gaps = 0;  ///< free bytes below the end of its last section, which ld counts as used
  bool read_only = false;  ///< by a map's attributes; needed only to place sections, and not saved
};

struct SizeDetail {
  std::string path;
  std::string type;     ///< "executable", "shared library", "object", "archive" or "map"
  std::string machine;  ///< "arm", "aarch64", "x86_64", "riscv64"
  bool stripped = false;
  bool instructions_guessed = false;        ///< data was told from code without mapping symbols
  std::vector<std::string> guessed_totals;  ///< those that a map alone leaves in doubt: "flash"
  std::vector<SizeSection> sections;
  std::vector<SizeOrigin> origins = {{}};  ///< the first is that of which nothing is known

  /// Those of a section sum to its size, so all sum to text + data + bss. In a linked file they are
  /// in the order of their sections and addresses.
  std::vector<SizeItem> items;

  /// The bytes of RAM that are reserved, at a fixed size, outside every section.
  uint64_t outside_stack = 0;
  uint64_t outside_heap = 0;

  std::vector<SizeRegion> regions;
  std::optional<uint64_t> padding_instructions;  ///< the no-ops that align code
  std::vector<std::string> warnings;
};

/// Whether its addresses are those of a running program, as an object's and an archive's are not.
bool is_linked(const SizeDetail& detail);

}  // namespace harness
