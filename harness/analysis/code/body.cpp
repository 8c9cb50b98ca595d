#include "harness/analysis/code/body.hpp"

#include <elf.h>

#include "harness/analysis/code/jump_table.hpp"
#include "harness/base/lists.hpp"

namespace harness::code {
namespace {

using Kind = isa::Transfer::Kind;

bool is_trap(const Instruction& instruction) {
  return instruction.operation == isa::Operation::Trap;
}

bool is_through_got(const Relocation& relocation) {
  return relocation.type == R_X86_64_GOTPCREL || relocation.type == R_X86_64_GOTPCRELX;
}

class BodyReader {
 public:
  BodyReader(const Code& code, const Image& image, size_t index)
      : code_(code),
        image_(image),
        index_(index),
        function_(code.functions()[index]),
        text_(*image.text_at(function_.start, function_.section)),
        tracker_(image, text_) {}

  Body read(const LabelSource& labels) && {
    split();
    auto join = joins_.begin();
    for (const isa::Instruction& next : decoded_) {
      for (; join != joins_.end() && *join <= next.address; ++join) tracker_.join();
      Instruction instruction = tracker_.follow(next);
      if (isa::is_branch(instruction.transfer)) add_branch(instruction);
      if (!tracker_.result().varies) last_constant_ = tracker_.result().number;
      body_.instructions.push_back(instruction);
    }
    if (!unread_.empty()) guess_switches(labels());
    add_fall_through();
    return std::move(body_);
  }

 private:
  void split() {
    Sweep sweep(text_, function_.start, function_.end);
    while (const std::optional<Chunk> chunk = sweep.next()) {
      if (chunk->content == Content::Code) {
        decoded_.push_back(chunk->decoded());
        if (const auto target = decoded_.back().transfer.target) joins_.push_back(*target);
      } else if (chunk->content != Content::Undecodable) {
        body_.data.push_back({chunk->address, chunk->end()});
      }
    }
    sort_unique(joins_);
    body_.instructions.reserve(decoded_.size());
  }

  [[nodiscard]] bool inside(uint64_t address) const {
    return address >= function_.start && address < function_.end;
  }

  [[nodiscard]] bool is_instruction(uint64_t address) const {
    return std::ranges::binary_search(decoded_, address, {}, &isa::Instruction::address);
  }

  /// In an object. RISC-V's is on the `auipc` before the jump.
  [[nodiscard]] std::optional<Link> relocated(const Instruction& branch) const {
    const Relocation* relocation = text_.relocation_in(branch.address, branch.bytes.size());
    if (relocation == nullptr && branch.set == InstructionSet::Riscv64) {
      relocation = text_.relocation_in(branch.address - 4, 1);
      if (relocation == nullptr ||
          (relocation->type != R_RISCV_CALL && relocation->type != R_RISCV_CALL_PLT)) {
        return std::nullopt;
      }
    }
    const bool x86 = branch.set == InstructionSet::X86_64;
    if (relocation == nullptr || (x86 && !branch.transfer.target && !is_through_got(*relocation))) {
      return std::nullopt;
    }
    auto addend = static_cast<uint64_t>(relocation->addend);
    if (x86) addend += branch.end() - relocation->offset;
    if (image_.is_arm()) {
      if (!branch.transfer.target) return std::nullopt;
      const uint64_t alignment = branch.transfer.switches_mode ? 3 : 0;
      addend += *branch.transfer.target - (branch.address & ~alignment);
    }
    Link link = image_.link_of(*relocation);
    if (link.address) *link.address += addend;
    return link;
  }

  void add_call(uint64_t site, Call::Kind kind, const Link& link) {
    Call call{.site = site, .kind = kind, .to = Call::To::Import};
    if (link.address) {
      call.target = *link.address;
      call.callee = code_.function_at(call.target, link.section);
      call.to = link.indirect ? Call::To::Ifunc : Call::To::Function;
      if (!call.callee) call.to = Call::To::Nowhere;
    } else {
      call.name = link.name;
    }
    body_.calls.push_back(call);
  }

  void add_branch(Instruction& branch) {
    isa::Transfer& transfer = branch.transfer;
    // What follows a stub's jump only binds it on the first call.
    if (function_.kind == Function::Kind::Stub && !body_.calls.empty()) return;
    // lld's veneer for Armv6-M pops the address that it has just stored.
    if (function_.kind == Function::Kind::Veneer && transfer.kind == Kind::Return &&
        last_constant_) {
      transfer = {.kind = Kind::Jump, .target = image_.code_address(*last_constant_)};
    }
    if (transfer.kind == Kind::Return) return;
    const Call::Kind kind = transfer.kind == Kind::Call ? Call::Kind::Call : Call::Kind::Tail;
    const Value& value = tracker_.result();
    std::optional<Link> link = relocated(branch);
    if (link) {
      transfer.target = link->section == function_.section ? link->address : std::nullopt;
    } else if (transfer.target) {
      link = {.address = transfer.target, .section = function_.section};
    } else if (value.source && value.certain && !value.indexed && !value.based) {
      link = image_.slot(*value.source);
    }
    const bool switches = tracker_.dispatches() && add_switch(branch);
    if (!link) {
      if (!switches) body_.calls.push_back({.site = branch.address, .kind = kind});
    } else if (!transfer.target || !inside(*transfer.target) || link->indirect ||
               (kind == Call::Kind::Call && transfer.target == function_.start)) {
      add_call(branch.address, kind, *link);
    }
  }

  /// Whether a table of this function can lead there. A stripped file does not name cold pieces.
  [[nodiscard]] bool is_case(uint64_t target) const {
    if (inside(target)) return target != function_.start && is_instruction(target);
    // Clang gives a case that cannot occur the address after the function.
    if (target == function_.end) return true;
    const std::optional<size_t> index = code_.function_at(target, function_.section);
    if (!index) return false;
    const Function& other = code_.functions()[*index];
    return other.parent == index_ || index == function_.parent ||
           (other.guessed && tracker_.cases());
  }

  /// False for a jump through a table of other functions, or of which nothing is known.
  bool add_switch(const Instruction& jump) {
    const Value& value = tracker_.result();
    std::vector<uint64_t> targets =
        read_jump_table(image_, text_, tracker_, [&](uint64_t at) { return is_case(at); }).targets;
    std::erase(targets, function_.end);
    sort_unique(targets);
    const bool found = std::ranges::any_of(targets, [&](uint64_t at) { return inside(at); });
    if (!found && value.width == image_.pointer_width() && !value.based) {
      unread_.push_back(jump.address);
    }
    const bool into_itself = value.based && inside(value.number);
    if (!found && !into_itself && !looks_like_switch(image_, jump, value)) return false;
    if (tracker_.cases()) checked_.insert(checked_.end(), targets.begin(), targets.end());
    for (const uint64_t target : targets) {
      if (inside(target)) continue;
      add_call(jump.address, Call::Kind::Tail, {.address = target, .section = function_.section});
    }
    body_.switches.push_back({jump.address, std::move(targets)});
    return true;
  }

  /// The address of a table may have come by way of the stack. A label that no other switch
  /// explains must be the target of such a jump.
  void guess_switches(const std::vector<uint64_t>& labels) {
    std::vector<uint64_t> own(std::ranges::lower_bound(labels, function_.start),
                              std::ranges::lower_bound(labels, function_.end));
    std::erase_if(own, [&](uint64_t label) { return !is_instruction(label); });
    sort_unique(checked_);
    if (std::ranges::includes(checked_, own)) return;
    const auto is_unread = [&](const auto& branch) {
      return std::ranges::binary_search(unread_, branch.site);
    };
    std::erase_if(body_.calls, is_unread);
    std::erase_if(body_.switches, is_unread);
    for (const uint64_t site : unread_) body_.switches.push_back({site, own, true});
    std::ranges::sort(body_.switches, {}, &Switch::site);
  }

  /// A last call is taken not to return, unless the symbol says that the function goes on.
  void add_fall_through() {
    const std::vector<Function>& functions = code_.functions();
    if (index_ + 1 == functions.size() || function_.kind == Function::Kind::Stub) return;
    const Function& next = functions[index_ + 1];
    if (next.section != function_.section || next.start != function_.padded_end) return;
    const auto& all = body_.instructions;
    if (all.empty() || (!body_.data.empty() && body_.data.back().end == function_.end)) return;
    auto last = all.rbegin();
    while (last + 1 != all.rend() && isa::is_padding(last->set, last->bytes) && !is_trap(*last) &&
           !std::ranges::binary_search(joins_, last->address)) {
      ++last;
    }
    const Kind kind = last->transfer.kind;
    const bool may_end = (kind == Kind::Call || kind == Kind::SystemCall) && !function_.overlaps;
    if (!continues(last->transfer) || is_trap(*last) || may_end) return;
    add_call(all.back().address, Call::Kind::FallThrough,
             {.address = next.start, .section = next.section});
  }

  const Code& code_;
  const Image& image_;
  size_t index_;
  const Function& function_;
  const TextSection& text_;
  RegisterTracker tracker_;
  std::vector<isa::Instruction> decoded_;
  std::vector<uint64_t> joins_;
  std::vector<uint64_t> unread_;   // jumps by a table of addresses that was not found
  std::vector<uint64_t> checked_;  // the targets of switches with a range check
  std::optional<uint64_t> last_constant_;
  Body body_;
};

}  // namespace

Body read_body(const Code& code, const Image& image, size_t function, const LabelSource& labels) {
  return BodyReader(code, image, function).read(labels);
}

std::vector<size_t> addresses_taken(const Code& code, const Image& image, size_t function) {
  const Function& taker = code.functions()[function];
  const TextSection& text = *image.text_at(taker.start, taker.section);
  std::vector<size_t> taken;
  const auto add = [&](const Link& link) {
    if (!link.address) return;
    const uint64_t address = image.code_address(*link.address);
    const std::optional<size_t> index = code.function_at(address, link.section);
    if (index && index != function && code.functions()[*index].start == address) {
      taken.push_back(*index);
    }
  };
  RegisterTracker tracker(image, text);
  Sweep sweep(text, taker.start, taker.end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->content != Content::Code ||
        isa::is_branch(tracker.follow(chunk->decoded()).transfer)) {
      continue;
    }
    // The upper bits of an address may happen to be those of a function's start.
    const bool page = tracker.last().operation == isa::Operation::UpperBits;
    const Value& value = tracker.result();
    if (const Relocation* relocation = text.relocation_in(chunk->address, chunk->bytes.size())) {
      add(image.link_of(*relocation));
    } else if (!value.varies && !page && !image.is_object) {
      add({.address = value.number});
    } else if (value.source && !value.indexed) {
      add(image.slot(*value.source).value_or(Link{}));
    }
  }
  sort_unique(taken);
  return taken;
}

}  // namespace harness::code
