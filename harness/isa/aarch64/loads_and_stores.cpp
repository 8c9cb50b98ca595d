// Encodings: the Arm Architecture Reference Manual for A-profile, "Loads and Stores".

#include <array>

#include "harness/isa/aarch64/fields.hpp"

namespace harness::isa::aarch64 {
namespace {

bool is_vector(uint32_t word) { return bit(word, 26) != 0; }

/// Pre-indexing and post-indexing.
void write_back(Instruction& out, bool is_after) {
  out.writeback = {out.memory.base, out.memory.offset};
  if (is_after) out.memory.offset = {};
}

void literal(Instruction& out, uint32_t word) {
  const uint32_t form = field(word, 31, 30);
  const bool is_signed = form == 2 && !is_vector(word);
  access(out, true, is_signed ? 4 : 4U << form, kPc,
         immediate(4 * signed_bits(field(word, 23, 5), 19)));
  if (form == 3) return make_prefetch(out);
  if (!is_vector(word)) transfer_one(out, reg(word, 0), is_signed);
}

void pair(Instruction& out, uint32_t word) {
  const uint32_t size = field(word, 31, 30);
  const bool loads = bit(word, 22) != 0;
  const bool stores_tag = !is_vector(word) && !loads && size == 1;
  const unsigned each = 4U << (is_vector(word) || stores_tag ? size : size / 2);
  access(out, loads, 2 * each, reg_or_sp(word, 5),
         immediate(signed_bits(field(word, 21, 15), 7) * (stores_tag ? 16 : each)));
  if (bit(word, 23) != 0) write_back(out, bit(word, 24) == 0);
  if (is_vector(word)) return;
  transfer_list(out, named(word, 0) | named(word, 10));
  out.memory.is_plain = !stores_tag;
}

/// Atomic operations, and the loads that share their encoding.
void atomic(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 15, 12);
  access(out, true, 1U << field(word, 31, 30), reg_or_sp(word, 5));
  out.writes = named(word, 0);
  if (operation == 12) return;  // LDAPR
  make_atomic(out);
  out.reads = named(word, 16);
  if (operation > 8) out.flags_written = kNzcv;  // the read-check-write operations
  // LD64B and ST64B move eight registers.
  const RegisterSet eight = named(word, 0) * 0xff & (mask(kSp) - 1);
  if (operation > 8 && field(word, 31, 30) == 3) touch(out, eight | out.reads, eight);
}

/// LDRAA and LDRAB.
void authenticated_load(Instruction& out, uint32_t word) {
  access(out, true, 8, reg_or_sp(word, 5),
         immediate(8 * signed_bits(bit(word, 22) << 9U | field(word, 20, 12), 10)));
  out.writes = named(word, 0) | (bit(word, 11) != 0 ? mask(out.memory.base) : 0);
}

/// `offset` may be scaled by the size of the access, which is `1 << scale`.
void single(Instruction& out, uint32_t word, unsigned scale, const Operand& offset) {
  const uint32_t form = field(word, 23, 22);
  access(out, is_vector(word) ? form % 2 != 0 : form != 0, 1U << scale, reg_or_sp(word, 5), offset);
  if (is_vector(word)) return;
  if (scale == 3 && form >= 2) return make_prefetch(out);
  transfer_one(out, reg(word, 0), form >= 2);
}

unsigned scale_of(uint32_t word) {
  return is_vector(word) && bit(word, 23) != 0 ? 4 : field(word, 31, 30);
}

void unscaled(Instruction& out, uint32_t word) {
  single(out, word, scale_of(word), immediate(signed_bits(field(word, 20, 12), 9)));
}

void one_register(Instruction& out, uint32_t word) {
  const unsigned scale = scale_of(word);
  if (bit(word, 24) != 0) return single(out, word, scale, immediate(field(word, 21, 10) << scale));
  if (bit(word, 21) == 0) {
    unscaled(out, word);
    if (bit(word, 10) != 0) write_back(out, bit(word, 11) == 0);
    return;
  }
  if (bit(word, 10) != 0) return authenticated_load(out, word);
  if (bit(word, 11) == 0) return atomic(out, word);
  single(out, word, scale, extended(word, bit(word, 12) * scale));
}

/// LD1 to LD4 and ST1 to ST4.
void structures(Instruction& out, uint32_t word) {
  constexpr std::array<uint8_t, 16> kRegisters = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
  unsigned size = kRegisters[field(word, 15, 12)] * (8U << bit(word, 30));
  if (bit(word, 24) != 0) {  // one lane
    unsigned scale = field(word, 15, 14);
    if (scale >= 2) scale = scale == 3 ? field(word, 11, 10) : 2 + bit(word, 10);
    size = ((bit(word, 13) << 1U | bit(word, 21)) + 1) << scale;
  }
  access(out, bit(word, 22) != 0, size, reg_or_sp(word, 5));
  if (bit(word, 23) == 0) return;
  const Register step = reg(word, 16);
  out.writeback = {out.memory.base, step == kNoRegister ? immediate(size) : Operand{step}};
}

/// Exclusive and ordered accesses, CAS and CASP.
void exclusive(Instruction& out, uint32_t word) {
  const bool loads = bit(word, 22) != 0;
  const bool is_ordered = bit(word, 23) != 0;
  const bool is_pair = bit(word, 21) != 0 && !is_ordered;
  access(out, loads, is_pair ? 8U << bit(word, 30) : 1U << field(word, 31, 30), reg_or_sp(word, 5));
  if (bit(word, 21) != 0 && (is_ordered || bit(word, 31) == 0)) {
    const uint32_t odd = is_pair ? word | 0x10001U : word;
    const RegisterSet compared = named(word, 16) | named(odd, 16);
    touch(out, compared, compared | named(word, 0) | named(odd, 0));
    return make_atomic(out);
  }
  (loads ? out.writes : out.reads) = named(word, 0) | (is_pair ? named(word, 10) : 0);
  if (is_ordered) return;
  if (!loads) out.writes = named(word, 16);
  make_exclusive(out);
}

/// STG, LDG and their like.
void tags(Instruction& out, uint32_t word) {
  const bool loads = field(word, 11, 10) == 0 && bit(word, 22) != 0;
  access(out, loads, 0, reg_or_sp(word, 5), immediate(16 * signed_bits(field(word, 20, 12), 9)));
  touch(out, loads ? named(word, 0) : 0, mask(reg_or_sp(word, 0)));
  if (bit(word, 10) != 0) write_back(out, bit(word, 11) == 0);
}

void memory_copy(Instruction& out, uint32_t word) {
  const bool copies = field(word, 23, 22) != 3;
  access(out, false, 0, reg(word, 0));
  out.operation = Operation::MemoryCopy;
  out.memory.loads = copies;
  out.flags_read = out.flags_written = kNzcv;
  touch(out, named(word, 0) | named(word, 5) | (copies ? named(word, 16) : 0),
        named(word, 5) | named(word, 16));
}

}  // namespace

void load_or_store(Instruction& out, uint32_t word) {
  if (field(word, 29, 28) == 3) return one_register(out, word);
  if (field(word, 29, 28) == 2) return pair(out, word);
  if (bit(word, 28) == 0) return is_vector(word) ? structures(out, word) : exclusive(out, word);
  if (is_literal_load(word)) return literal(out, word);
  if (is_memory_copy(word)) return memory_copy(out, word);
  if ((word & 0xff200000U) == 0xd9200000) return tags(out, word);
  if (bit(word, 21) == 0 && (is_vector(word) || field(word, 11, 10) == 0)) {
    return unscaled(out, word);  // LDAPUR, STLUR
  }
  // The newer ordered and atomic accesses, some of which move a pair and update their base.
  const RegisterSet all = named(word, 0) | named(word, 16) | named(word | 1U << 16U, 16);
  access(out, true, 0, reg_or_sp(word, 5));
  make_atomic(out);
  out.flags_written = kNzcv;
  touch(out, all | mask(out.memory.base), all | named(word | 1U, 0));
}

}  // namespace harness::isa::aarch64
