#pragma once

#include <array>
#include <cstdint>

#include "harness/isa/x86/opcode_table.hpp"

namespace harness::isa::x86 {

/// A load or store of an instruction, in terms of the registers as they are before it runs.
struct Access {
  enum class Shape : uint8_t {
    Whole,       ///< `size` bytes
    Table,       ///< the same, with AL added to the address
    Masked,      ///< those of `count` elements of `size` bytes that the mask selects
    Compressed,  ///< as many elements in a row as the mask selects
    Gathered,    ///< the selected elements, each at its own index from the vector `other`
    Bit,         ///< the word that holds the bit whose number is in the register `other`
    Compared,    ///< a load here, and one at RDI
    Repeated,    ///< the iterations of a string instruction; the address is that of its source
    State,       ///< the area of FXSAVE
    Components,  ///< the parts of the area of XSAVE that EAX selects
  };
  enum class Mask : uint8_t { None, Opmask, Vector, Mmx };

  Shape shape = Shape::Whole;
  bool loads = false;  ///< if it does both, it loads first
  bool stores = false;
  uint8_t size = 0;
  uint8_t count = 1;
  uint8_t index_size = 0;  ///< of a gather's
  Mask mask = Mask::None;  ///< a vector selects by the sign of each element
  uint8_t mask_register = 0;
  uint8_t other = 0;

  Encoding::Address address;  ///< a base of kPc stands for the end of the instruction
  int64_t displacement = 0;
  bool is_32_bit = false;
  bool is_in_fs = false;
};

struct Accesses {
  std::array<Access, 2> all;
  uint8_t count = 0;
  bool are_known = true;  ///< false if it has others, which cannot be described so

  [[nodiscard]] const Access* begin() const { return all.data(); }
  [[nodiscard]] const Access* end() const { return all.data() + count; }
};

/// The data accesses of an instruction, in their order. Hints, such as prefetches, have none.
Accesses accesses_of(const Encoding& encoding, OpcodeInfo info);

}  // namespace harness::isa::x86
