// The code of each MemoryProbe. It changes flags only at the start of an allocator, where the ABI
// keeps none. A probe that is interrupted runs again, and an event that is logged twice does no
// harm.

#include <array>
#include <utility>

#include "backends/native/cache/block_writer.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::native {

class BlockWriter::ProbeWriter {
 public:
  ProbeWriter(BlockWriter& writer, const MemoryProbe& probe)
      : writer_(writer), code_(writer.code_), probe_(probe) {}

  void write() {
    switch (probe_.kind) {
      case Probe::Call:
        return write_call();
      case Probe::Return:
        return write_return();
      case Probe::Touch:
        return write_touch();
      case Probe::Depth:
      case Probe::Rise: {
        const size_t edge = probe_.kind == Probe::Depth ? kMark : kTop;
        const uint64_t inside = skip_unless_outside(edge, Rsp, probe_.offset);
        log();
        return land(inside);
      }
      case Probe::Restore:
      case Probe::Switch:
        return write_switch();
      case Probe::Main:
        close_window();
        return log();
      case Probe::Allocator:
        return write_allocator();
      case Probe::OtherAllocator:
        return log();
    }
  }

 private:
  using Probe = MemoryProbe::Kind;
  static constexpr size_t kWord = sizeof(uint64_t);
  static constexpr size_t kJump = 5;
  static constexpr size_t kFields = offsetof(Context, memory);
  static constexpr size_t kCursor = kFields + offsetof(MemoryLog, cursor);
  static constexpr size_t kMark = kFields + offsetof(MemoryLog, mark);
  static constexpr size_t kTop = kFields + offsetof(MemoryLog, top);
  static constexpr size_t kOuts = kFields + offsetof(MemoryLog, outs);
  static constexpr std::array kArguments = {Rdi, Rsi, Rdx, Rcx};

  /// The field that, with the cursor in RCX, is that many words after the newest event.
  static size_t slot(unsigned words) {
    return offsetof(Context, block_log) - kWord * (MemoryLog::kCursorBias + words);
  }

  uint64_t jump_ahead() {
    x86::jump(code_, code_.here());
    return code_.here();
  }
  void land(uint64_t jump) { code_.replace32(jump - sizeof(uint32_t), code_.here() - jump); }

  static void add_to_rcx(Assembler& code, Register base, int64_t offset) {
    code.load_address(Rcx, {.base = base, .index = Rcx}, offset);
  }

  /// Appends `body`, to run only if RCX is RSP plus `offset`. RCX is then 0.
  static void if_rcx_is_pointer(Assembler& code, int64_t offset, const Assembler& body) {
    code.append("\x48\xf7\xd1");  // NOT RCX
    add_to_rcx(code, Rsp, offset + 2);
    code.count_down_and_skip(body.bytes().size());
    code.append(body.bytes());
  }

  uint64_t skip_unless_outside(size_t edge, Register base, int64_t offset) {
    code_.load(Rcx, edge);
    add_to_rcx(code_, base, offset);
    code_.append("\x48\x0f\xc9\x0f\xb6\xc9");  // BSWAP RCX; MOVZX ECX, CL
    code_.skip_if_rcx_is_zero(kJump);
    return jump_ahead();
  }

  void close_window() { code_.store_number(kMark + sizeof(uint32_t), 0); }

  /// Leaves the cursor in RCX.
  void make_room() {
    code_.append("\x65\x0f\xb7\x0c\x25");  // MOVZX ECX, WORD [GS:field]
    code_.put32(kCursor + sizeof(uint16_t));
    code_.count_down_and_skip(kExitSize);
    writer_.exit_cache(Exit::MemoryLogIsFull);
    code_.load(Rcx, kCursor);
  }

  void put(Register from) { code_.store_at_rcx(slot(++words_), from); }

  void begin_event() {
    make_room();
    code_.store_number_at_rcx(slot(++words_), probe_.id);
  }

  void commit() {
    code_.add_small(Rcx, static_cast<int8_t>(-words_));
    code_.store(kCursor, Rcx);
  }

  /// Ends an event that no return takes back. It overwrites R11.
  void settle() {
    code_.append("\x49\x89\xe3\x49\xf7\xd3");  // MOV R11, RSP; NOT R11
    put(R11);
    commit();
    code_.store(kFields + offsetof(MemoryLog, settled), Rcx);
  }

  /// Logs such an event. `write_words` may use R11, and must keep RCX.
  template <typename Write>
  void log_with(const Write& write_words) {
    begin_event();
    writer_.spill(R11);
    if (probe_.has_time()) {
      code_.load(R11, kFields + offsetof(MemoryLog, clock_address));
      code_.append(
          probe_.kind == Probe::Allocator
              // MOV ECX, 1; LOCK XADD [R11], RCX; LEA R11, [RCX + RCX + 1]
              ? std::string_view("\xb9\x01\0\0\0\xf0\x49\x0f\xc1\x0b\x4c\x8d\x5c\x09\x01", 15)
              : "\x4d\x8b\x1b\x4f\x8d\x1c\x1b");  // MOV R11, [R11]; LEA R11, [R11 + R11]
      if (probe_.kind == Probe::Allocator) code_.load(Rcx, kCursor);
      put(R11);
    }
    write_words();
    settle();
    writer_.restore(R11);
  }

  void log() {
    log_with([] {});
  }

  void write_call() {
    begin_event();
    put(Rsp);
    commit();
  }

  /// Puts into R11 what the allocator that returns here has stored, if it has succeeded.
  void read_outs() {
    code_.append("\x49\xc7\xc3\xff\xff\xff\xff");  // MOV R11, kNoOut
    for (size_t out = kOuts; out < kOuts + sizeof(MemoryLog::outs); out += sizeof(MemoryLog::Out)) {
      Assembler load(0);
      load.load(R11, out + offsetof(MemoryLog::Out, address));
      load.append("\x4d\x8b\x1b");  // MOV R11, [R11]
      Assembler check(0);
      check.append("\x8d\x48\x01");  // LEA ECX, [RAX + 1]
      check.count_down_and_skip(load.bytes().size());
      check.append(load.bytes());
      code_.load(Rcx, out + offsetof(MemoryLog::Out, pointer));
      if_rcx_is_pointer(code_, 0, check);
    }
    code_.load(Rcx, kCursor);
  }

  void forget_outs() {
    for (size_t out = kOuts; out < kOuts + sizeof(MemoryLog::outs); out += sizeof(MemoryLog::Out)) {
      Assembler clear(0);
      clear.store(out + offsetof(MemoryLog::Out, pointer), Rcx);
      code_.load(Rcx, out + offsetof(MemoryLog::Out, pointer));
      if_rcx_is_pointer(code_, 0, clear);
    }
  }

  void write_return() {
    Assembler take_back(0);
    take_back.load(Rcx, kCursor);
    take_back.add_small(Rcx, 2);
    take_back.store(kCursor, Rcx);
    x86::jump(take_back, 0);
    code_.load(Rcx, kCursor);
    code_.load_at_rcx(Rcx, slot(0));
    if_rcx_is_pointer(code_, kWord, take_back);
    const uint64_t taken_back = code_.here();
    log_with([&] {
      put(Rax);
      read_outs();
      put(R11);
    });
    forget_outs();
    land(taken_back);
  }

  // The address is worked out only if the red zone reaches below the window.
  void write_touch() {
    const uint64_t shallow = skip_unless_outside(kMark, Rsp, -int64_t{trace::kX86RedZone});
    writer_.spill(R11);
    code_.load(Rcx, offsetof(Context, rcx));
    code_.load_address(R11, probe_.operand, probe_.offset);
    const uint64_t inside = skip_unless_outside(kMark, R11, 0);
    code_.append("\x4c\x89\xd9\x48\xf7\xd1");  // MOV RCX, R11; NOT RCX
    add_to_rcx(code_, Rsp, 0);
    code_.put16(0xb1);  // MOV CL, 0
    code_.skip_if_rcx_is_zero(kJump);
    const uint64_t elsewhere = jump_ahead();
    begin_event();
    put(R11);
    settle();
    land(inside);
    land(elsewhere);
    writer_.restore(R11);
    land(shallow);
  }

  void write_switch() {
    const uint64_t not_below = skip_unless_outside(kMark, Rsp, 0);
    const uint64_t below = jump_ahead();
    land(not_below);
    const uint64_t inside = skip_unless_outside(kTop, Rsp, 0);
    land(below);
    close_window();
    if (probe_.kind == Probe::Switch) land(inside);
    log();
    if (probe_.kind == Probe::Restore) land(inside);
  }

  // Of nested calls with an `out` argument, the outermost counts.
  void write_allocator() {
    const Allocator& allocator = *probe_.allocator;
    const auto argument = [&](size_t index) {
      if (kArguments.at(index) != Rcx) return kArguments[index];
      code_.load(R11, offsetof(Context, rcx));
      return R11;
    };
    log_with([&] {
      // harness's core has read the lines that are to be filled next.
      for (const unsigned ahead : {64U, 72U}) {
        code_.append("\x65\x0f\x0d\x0c\xcd");  // PREFETCHW [GS:field + 8 * RCX]
        code_.put32(slot(ahead));
      }
      for (size_t index = 0; index < probe_.arguments; ++index) put(argument(index));
      if (!allocator.out) return;
      const size_t out = kOuts + (allocator.is_pool ? sizeof(MemoryLog::Out) : 0);
      Assembler note(0);
      note.store(out + offsetof(MemoryLog::Out, address), argument(*allocator.out));
      note.store(out + offsetof(MemoryLog::Out, pointer), Rsp);
      code_.compare(Rsp, out + offsetof(MemoryLog::Out, pointer));
      code_.put16(0x72U | note.bytes().size() << 8U);  // JB
      code_.append(note.bytes());
    });
  }

  BlockWriter& writer_;
  Assembler& code_;
  const MemoryProbe& probe_;
  unsigned words_ = 0;  // of the event, so far
};

void BlockWriter::write_probes(const BlockPlan& plan, size_t position) {
  bool has_spilled = false;
  for (const MemoryProbe& probe : plan.probes) {
    if (probe.position != position) continue;
    const bool switches =
        probe.kind == MemoryProbe::Kind::Switch || probe.kind == MemoryProbe::Kind::Restore;
    if (switches) update_state(PcMapEntry::SwitchesStack);
    if (!std::exchange(has_spilled, true)) spill(Rcx);
    ProbeWriter(*this, probe).write();
    if (switches) update_state(0, PcMapEntry::SwitchesStack);
  }
  if (has_spilled) restore(Rcx);
}

}  // namespace harness::native
