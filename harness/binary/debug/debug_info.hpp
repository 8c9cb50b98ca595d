#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/binary/debug/source_path.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness {

/// Addresses are those of link time. The linker leaves the entries of what it discarded at address
/// 0, where a microcontroller has real code: believe that address only if the name agrees.
class DebugInfo {
 public:
  /// A function, a piece of one such as its cold part, or a variable with a fixed place.
  struct Definition {
    struct Inlined {
      std::string_view symbol;
      uint64_t size = 0;
    };
    uint64_t address = 0;
    bool per_thread = false;  ///< then the address is an offset in the thread's block
    std::string_view symbol;  ///< the mangled name, or else the plain one
    SourcePath unit;          ///< what was compiled, also if link-time optimisation moved it
    SourcePath file;          ///< where it is written, which may be a header
    uint32_t line = 0;
    std::vector<Inlined> inlined;  ///< into this piece at any depth, each function once
  };

  struct UnitRange {
    uint64_t start = 0;
    uint64_t end = 0;
    SourcePath unit;
    size_t number = 0;  ///< of that unit
  };

  struct Frame {
    std::string_view symbol;  ///< empty in assembly
    SourcePath file;
    uint32_t line = 0;
  };

  /// One range of addresses of one inlined call.
  struct InlinedCopy {
    uint64_t start = 0;
    uint64_t end = 0;
    std::string_view symbol;
    SourcePath file;  ///< where it is written
    uint32_t line = 0;
    std::string_view within;    ///< the copy around it; empty if it is in the function itself
    bool is_in_itself = false;  ///< some copy around it is of the same function
  };

  /// Of a linked program or library, from it or its separate debug file; nothing if it has neither.
  /// What is damaged reads as absent.
  static std::optional<DebugInfo> open(const std::string& path);

  DebugInfo(DebugInfo&& other) noexcept;
  DebugInfo& operator=(DebugInfo&& other) noexcept;
  ~DebugInfo();

  /// The file that is read. A separate one has the symbols that were stripped.
  [[nodiscard]] const ElfFile& file() const;

  void for_each_definition(bool with_inlined,
                           const std::function<void(const Definition&)>& visit) const;

  /// Null if no unit has code there.
  [[nodiscard]] const UnitRange* unit_at(uint64_t address) const;

  /// The line of an instruction, then that of each call that was inlined to put it there.
  [[nodiscard]] std::vector<Frame> frames_at(uint64_t address) const;

  /// The first of those alone, far faster and without a symbol. The line is 0 if it is not known.
  [[nodiscard]] Frame line_at(uint64_t address) const;

  /// The last of those: in the function itself, rather than in what was inlined into it there.
  [[nodiscard]] std::pair<std::string, uint32_t> own_line_at(uint64_t address) const;

  /// Of the lines that begin at one address, the first: for a function, that of its head.
  [[nodiscard]] Frame first_line_at(uint64_t address) const;

  /// Those of every unit that holds one of the addresses.
  void for_each_inlined(const std::vector<uint64_t>& addresses,
                        const std::function<void(const InlinedCopy&)>& visit) const;

 private:
  struct Parts;
  explicit DebugInfo(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace harness
