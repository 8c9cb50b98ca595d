#include "harness/isa/register_value.hpp"

#include <bit>

namespace harness::isa {
namespace {

uint64_t raw(const RegisterValue& value) { return static_cast<uint64_t>(value.number); }
RegisterValue wrapped(uint64_t number) { return constant(static_cast<int64_t>(number)); }
bool is_constant(const RegisterValue& value) { return value.kind == RegisterValue::Kind::Constant; }

bool is_in_stack(const RegisterValue& value) {
  return value.kind == RegisterValue::Kind::Stack || value.kind == RegisterValue::Kind::Aligned ||
         value.kind == RegisterValue::Kind::Below;
}

RegisterValue below(const RegisterValue& value) {
  return is_in_stack(value)
             ? RegisterValue{.kind = RegisterValue::Kind::Below, .origin = value.origin}
             : RegisterValue{};
}

RegisterValue with_bits(RegisterValue value, RegisterValue::Kind kind, unsigned bits) {
  constexpr unsigned kWidestAlignment = 30;
  if (bits > kWidestAlignment) return {};
  value.kind = kind;
  value.bits = static_cast<uint8_t>(bits);
  return value;
}

}  // namespace

RegisterValue operator+(const RegisterValue& left, const RegisterValue& right) {
  if (!is_constant(right)) return is_constant(left) ? right + left : RegisterValue{};
  if (right.number == 0) return left;
  if (!is_constant(left) && left.kind != RegisterValue::Kind::Stack) {
    return right.number < 0 ? below(left) : RegisterValue{};
  }
  RegisterValue sum = left;
  sum.number = static_cast<int64_t>(raw(left) + raw(right));
  return sum;
}

RegisterValue operator-(const RegisterValue& left, const RegisterValue& right) {
  if (is_constant(right)) return left + wrapped(0 - raw(right));
  return right.kind == RegisterValue::Kind::Unknown ? below(left) : RegisterValue{};
}

RegisterValue operator&(const RegisterValue& left, const RegisterValue& right) {
  if (!is_constant(right)) return is_constant(left) ? right & left : RegisterValue{};
  if (is_constant(left)) return wrapped(raw(left) & raw(right));
  const uint64_t alignment = 0 - raw(right);
  if (!std::has_single_bit(alignment)) return {};
  if (left.kind != RegisterValue::Kind::Stack) return below(left);
  return with_bits(left, RegisterValue::Kind::Aligned,
                   static_cast<unsigned>(std::countr_zero(alignment)));
}

RegisterValue operator|(const RegisterValue& left, const RegisterValue& right) {
  if (left == constant(0)) return right;
  return is_constant(left) && is_constant(right) ? wrapped(raw(left) | raw(right))
                                                 : RegisterValue{};
}

RegisterValue operator~(const RegisterValue& value) {
  return is_constant(value) ? wrapped(~raw(value)) : RegisterValue{};
}

RegisterValue operator<<(const RegisterValue& value, unsigned bits) {
  if (bits == 0) return value;
  if (is_constant(value)) return wrapped(raw(value) << bits);
  if (value.kind != RegisterValue::Kind::Shifted || value.bits != bits) return {};
  return with_bits(value, RegisterValue::Kind::Aligned, bits);
}

RegisterValue operator>>(const RegisterValue& value, unsigned bits) {
  if (value.kind != RegisterValue::Kind::Stack || bits == 0) return {};
  return with_bits(value, RegisterValue::Kind::Shifted, bits);
}

RegisterValue signed_word(const RegisterValue& value) {
  return is_constant(value) ? constant(static_cast<int32_t>(value.number)) : RegisterValue{};
}

RegisterValue unsigned_word(const RegisterValue& value) {
  return is_constant(value) ? constant(static_cast<uint32_t>(value.number)) : RegisterValue{};
}

}  // namespace harness::isa
