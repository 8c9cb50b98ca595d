#pragma once

#include <cstdint>

namespace harness::isa {

/// What is known of a register, for the sake of the stack pointer. Arithmetic wraps.
struct RegisterValue {
  enum class Kind : uint8_t {
    Unknown,
    Constant,  ///< `number`
    Stack,     ///< the stack pointer at `origin`, plus `number`
    Shifted,   ///< as Stack, then shifted right by `bits`
    Aligned,   ///< as Stack, with the lowest `bits` then cleared
    Below,     ///< the stack pointer at `origin`, less an unknown amount
  };

  Kind kind = Kind::Unknown;
  uint8_t bits = 0;
  int64_t number = 0;
  uint64_t origin = 0;  ///< as in StackPosition

  bool operator==(const RegisterValue&) const = default;
};

inline RegisterValue constant(int64_t number) {
  return {.kind = RegisterValue::Kind::Constant, .number = number};
}

RegisterValue operator+(const RegisterValue& left, const RegisterValue& right);
RegisterValue operator-(const RegisterValue& left, const RegisterValue& right);
RegisterValue operator&(const RegisterValue& left, const RegisterValue& right);
RegisterValue operator|(const RegisterValue& left, const RegisterValue& right);
RegisterValue operator~(const RegisterValue& value);
RegisterValue operator<<(const RegisterValue& value, unsigned bits);
/// Knows no constants, whose width would matter.
RegisterValue operator>>(const RegisterValue& value, unsigned bits);

/// The lower half of a constant, extended to 64 bits; of anything else nothing is known.
RegisterValue signed_word(const RegisterValue& value);
RegisterValue unsigned_word(const RegisterValue& value);

}  // namespace harness::isa
