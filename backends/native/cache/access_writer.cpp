// The part of BlockWriter that logs data accesses. Encodings: Intel's Software Developer's Manual,
// volume 2, chapter 2.
//
// It borrows two registers for as long as the block leaves them alone: one for the log's cursor,
// and one in which each word is formed. Nothing here branches or changes a flag.

#include <algorithm>
#include <array>

#include "backends/native/cache/access_log.hpp"
#include "backends/native/cache/block_writer.hpp"

namespace harness::native {
namespace {

using AccessShape = x86::Access::Shape;
using trace::DataReplay;

/// No instruction names more than four registers, or uses one of these without naming it.
constexpr std::array<Register, 6> kBorrowable = {8, 9, 12, 13, 14, 15};

/// Writes the words of accesses, from the word `next` after the cursor on.
class WordWriter {
 public:
  WordWriter(Assembler& code, std::array<Register, 2> borrowed, unsigned& next,
             const AppInstruction& instruction)
      : code_(code),
        cursor_(borrowed[0]),
        word_(borrowed[1]),
        next_(next),
        instruction_(instruction) {}

  void write(const x86::Access& access) {
    if (access.shape <= AccessShape::Table) {
      form_address(access);
      if (access.loads) put_access(DataReplay::tag_of(access.size, false));
      if (access.stores) put_access(DataReplay::tag_of(access.size, true));
      return;
    }
    const unsigned end = next_ + words_of(access);
    code_.set(word_, escape_for(access));
    put(word_);
    form_address(access);
    put(word_);
    if (access.mask != x86::Access::Mask::None) {
      form_mask(access);
      put(word_);
    }
    if (access.shape == AccessShape::Gathered) put_vector(access.other, end - next_);
    if (access.shape == AccessShape::Bit) put(access.other);
    if (access.shape == AccessShape::Components) put(Rax);
    if (access.shape == AccessShape::Compared) {
      form_address({.address = {.base = Rdi}, .is_32_bit = access.is_32_bit});
      put(word_);
    }
    while (access.shape == AccessShape::Repeated && next_ != end) put(access.other);
    next_ = end;
  }

 private:
  [[nodiscard]] int64_t position() const { return int64_t{next_} * 8; }

  void put(Register from) {
    code_.store_at(cursor_, position(), from);
    ++next_;
  }

  void put_access(uint8_t tag) {
    put(word_);
    if (tag == 0) return;
    code_.append("\x65\x41\xc6");  // MOV BYTE GS:[cursor + displacement], tag
    code_.operand(0, {.base = cursor_}, position() - 1);
    code_.put8(tag);
  }

  void form_address(const x86::Access& access) {
    x86::Encoding::Address address = access.address;
    if (access.shape == AccessShape::Table) {
      code_.append("\x44\x0f\xb6");  // MOVZX word, AL
      code_.put8(0xc0U | (word_ & 7U) << 3U);
      address.index = word_;
    }
    const auto displacement = static_cast<uint64_t>(access.displacement);
    if (address.base == isa::kPc) {
      code_.set(word_, instruction_.target);
    } else if (address.base == isa::kNoRegister && address.index == isa::kNoRegister) {
      code_.set(word_, access.is_32_bit ? static_cast<uint32_t>(displacement) : displacement);
    } else {
      if (access.is_32_bit) code_.put8(0x67);
      code_.load_address(word_, address, access.displacement);
    }
    if (!access.is_in_fs) return;
    code_.load(cursor_, offsetof(Context, fs_base));
    code_.load_address(word_, {.base = word_, .index = cursor_}, 0);
    code_.load(cursor_, offsetof(Context, access_cursor));
  }

  void form_mask(const x86::Access& access) {
    const unsigned high = access.mask_register >> 3U;
    if (access.mask == x86::Access::Mask::Opmask) {
      // KMOVQ needs AVX-512BW, as do the instructions with more than 16 elements.
      code_.append(access.count > 16 ? "\xc4\x61\xfb\x93" : "\xc5\x78\x93");
    } else if (instruction_.has(x86::Encoding::Vex)) {  // VPMOVMSKB
      code_.put8(0xc4);
      code_.put8(0x61U ^ high << 5U);
      code_.put8(access.count * access.size > 16 ? 0x7d : 0x79);
      code_.put8(0xd7);
    } else {  // PMOVMSKB
      if (access.mask == x86::Access::Mask::Vector) code_.put8(0x66);
      code_.put8(0x44U | high);
      code_.append("\x0f\xd7");
    }
    code_.put8(0xc0U | (word_ & 7U) << 3U | (access.mask_register & 7U));
  }

  /// VMOVDQU, with a long displacement since EVEX would scale a short one.
  void put_vector(unsigned vector, unsigned words) {
    const unsigned length = words / 4;  // 0, 1 or 2
    const unsigned high = isa::bit(~vector, 3) << 7U;
    code_.put8(0x65);
    if (instruction_.has(x86::Encoding::Evex)) {
      code_.put8(0x62);
      code_.put8(high | 0x41U | isa::bit(~vector, 4) << 4U);
      code_.put8(0x7e);
      code_.put8(length << 5U | 8U);
    } else {
      code_.put8(0xc4);
      code_.put8(high | 0x41U);
      code_.put8(0x7aU | length << 2U);
    }
    code_.put8(0x7f);
    code_.put8(0x84U | (vector & 7U) << 3U);
    code_.put8(0x20U | (cursor_ & 7U));
    code_.put32(static_cast<uint64_t>(position()));
  }

  Assembler& code_;
  Register cursor_;
  Register word_;
  unsigned& next_;
  const AppInstruction& instruction_;
};

size_t borrowed_slot(size_t index) {
  return offsetof(Context, borrowed) + index * sizeof(uint64_t);
}

bool sets_fs_base(const AppInstruction& instruction) {
  return instruction.opcode == 0x1ae && instruction.mandatory_prefix == 2 &&
         !instruction.has_memory_operand() && instruction.extension() == 2;
}

}  // namespace

// Blocks take turns among the registers, since each spill of one waits for its last restore.
void BlockWriter::borrow_registers(std::span<const AppInstruction> rest) {
  std::array<std::pair<ptrdiff_t, Register>, kBorrowable.size()> free_for{};
  bank_ += 2;
  for (size_t index = 0; index < free_for.size(); ++index) {
    const Register reg = kBorrowable[(index + bank_) % kBorrowable.size()];
    const auto use = std::ranges::find_if(rest, [&](const auto& one) { return one.may_use(reg); });
    free_for[index] = {use - rest.begin(), reg};
  }
  for (size_t index = 0; index < state_.borrowed.size(); ++index) {
    auto& [length, reg] =
        *std::ranges::max_element(free_for, {}, [](auto one) { return one.first; });
    length = -1;
    code_.store(borrowed_slot(index), reg);
    state_.borrowed[index] = reg;
  }
  update_state(0);
  code_.load(state_.borrowed[0], offsetof(Context, access_cursor));
  // harness's core has read the lines that are to be filled next.
  constexpr int64_t kAhead = 2048;
  code_.append("\x65\x41\x0f\x0d");  // PREFETCHW GS:[cursor + displacement]
  code_.operand(1, {.base = state_.borrowed[0]}, kAhead);
}

void BlockWriter::return_registers() {
  const Register cursor = state_.borrowed[0];
  if (cursor == 0) return;
  update_state(0);
  code_.load_address(cursor, {.base = cursor}, int64_t{words_written_} * 8);
  code_.store(offsetof(Context, access_cursor), cursor);
  state_.words = static_cast<int16_t>(state_.words - static_cast<int>(words_written_));
  words_written_ = 0;
  update_state(0);
  for (size_t index = 0; index < state_.borrowed.size(); ++index)
    code_.load(state_.borrowed[index], borrowed_slot(index));
  state_.borrowed = {};
  update_state(0);
}

void BlockWriter::log_accesses(std::span<const AppInstruction> rest) {
  const AppInstruction& instruction = rest.front();
  const auto is_needed = [&](Register reg) { return reg != 0 && instruction.may_use(reg); };
  if (std::ranges::any_of(state_.borrowed, is_needed)) return_registers();
  if (sets_fs_base(instruction)) {
    update_state(0);
    code_.store(offsetof(Context, fs_base), instruction.rm());
    if (instruction.operand_size() != 8) code_.store_number(offsetof(Context, fs_base) + 4, 0);
  }
  const x86::Accesses accesses = accesses_of(instruction, instruction.info);
  if (accesses.count != 0) {
    update_state(0);
    if (state_.borrowed[0] == 0) borrow_registers(rest);
    WordWriter writer(code_, state_.borrowed, words_written_, instruction);
    for (const x86::Access& access : accesses) writer.write(access);
    words_of_next_ = static_cast<int16_t>(words_of(accesses));
  }
  if (rest.size() == 1) return_registers();
}

/// R11 is spilled.
void BlockWriter::log_end_of_repeat(const AppInstruction& instruction) {
  code_.load(R11, offsetof(Context, access_cursor));
  code_.store_at(R11, -8, accesses_of(instruction, instruction.info).all[0].other);
}

/// RCX is spilled.
void BlockWriter::check_access_log() {
  static_assert(AccessLog::kGranule == 1U << 16U);
  code_.append("\x65\x0f\xb6\x0c\x25");  // MOVZX ECX, BYTE GS:[the cursor's third byte]
  code_.put32(offsetof(Context, access_cursor) + 2);
  code_.append("\x65\x0f\xb6\x89");  // MOVZX ECX, BYTE GS:[RCX + table]
  code_.put32(sizeof(Context) + offsetof(AccessLog, is_full_at));
  code_.skip_if_rcx_is_zero(kExitSize);
  exit_cache(Exit::LogIsFull);
}

}  // namespace harness::native
