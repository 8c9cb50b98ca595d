#include "harness/analysis/stack/frame.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "harness/analysis/code/register_tracker.hpp"
#include "harness/analysis/stack/stack_depth.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::stack {
namespace {

using code::Call;
using code::Instruction;

/// A function of the symbol table, some of whose code belongs to the frame.
struct Piece {
  std::span<const Instruction> instructions;
  const code::Body* body = nullptr;
  bool has_cfi = false;
  bool is_runtime = false;  // harness's own
  std::set<uint64_t> targets;
  std::vector<unsigned> round;  // in which each instruction was first reached; 0 if never

  [[nodiscard]] size_t index_at(uint64_t address) const {
    const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
    return static_cast<size_t>(found - instructions.begin());
  }

  [[nodiscard]] const Call* call_at(uint64_t site, bool falls_through) const {
    const auto first = std::ranges::lower_bound(body->calls, site, {}, &Call::site);
    const auto last = std::ranges::upper_bound(body->calls, site, {}, &Call::site);
    for (const Call& call : std::span(first, last)) {
      if ((call.kind == Call::Kind::FallThrough) == falls_through) return &call;
    }
    return nullptr;
  }

  [[nodiscard]] const code::Switch* switch_at(uint64_t site) const {
    const auto found = std::ranges::lower_bound(body->switches, site, {}, &code::Switch::site);
    return found != body->switches.end() && found->site == site ? &*found : nullptr;
  }
};

/// Whether it is a RISC-V call that links in t0, as that of `__riscv_save_N` does.
bool calls_millicode(const Instruction& call) {
  constexpr isa::Register kT0 = 5;
  return call.set == InstructionSet::Riscv64 && call.decoded().writes == isa::mask(kT0);
}

class Walk {
 public:
  Walk(Program& program, const Place& place)
      : program_(program),
        module_(*place.module),
        place_(place),
        depth_(module_.function(place.function).set) {}

  Frame run() {
    const Piece& first = piece(place_.function);
    trusts_cfi_ = first.has_cfi && module_.cfi().depth_at(place_.address) == depth_.at_entry();
    arrive(place_.address, fresh_path(module_.function(place_.function).set, depth_.at_entry()));
    drain();
    if (place_.address == module_.function(place_.function).start) {
      walk_unreached(place_.function);
      for (const size_t cold : module_.code().cold_pieces(place_.function)) walk_unreached(cold);
    }
    // With no sign of a label to go to, a computed jump must be one that leaves the function.
    if (round_ == 1 && !switch_from_) sites_.merge(computed_jumps_);
    Frame frame{.peak = static_cast<uint64_t>(depth_.peak(!deepest_call_)),
                .allocates = depth_.allocates(),
                .is_unknown = is_cut_short_ || depth_.is_lost()};
    for (const auto& [key, site] : sites_) frame.sites.push_back(site);
    return frame;
  }

 private:
  using Sites = std::map<std::pair<uint64_t, Call::Kind>, Frame::Site>;

  Piece& piece(size_t function) {
    const auto [found, is_new] = pieces_.try_emplace(function);
    Piece& piece = found->second;
    if (!is_new) return piece;
    piece.body = &module_.body(function);
    piece.instructions = piece.body->instructions;
    piece.has_cfi = module_.cfi().describes(module_.function(function).start);
    piece.is_runtime = plain_name(module_.function(function).name).starts_with("harness_");
    piece.round.resize(piece.instructions.size());
    for (const Instruction& instruction : piece.instructions) {
      if (const auto target = instruction.transfer.target) piece.targets.insert(*target);
    }
    for (const code::Switch& table : piece.body->switches) {
      piece.targets.insert(table.targets.begin(), table.targets.end());
    }
    return piece;
  }

  Path fresh_path(InstructionSet set, int64_t depth) {
    Path path{isa::StackScanner(set, module_.literals())};
    depth_.deepen(path, depth - depth_.at_entry());
    return path;
  }

  std::optional<int64_t> stated_depth(const Piece& piece, uint64_t address) {
    return trusts_cfi_ && piece.has_cfi ? module_.cfi().depth_at(address) : std::nullopt;
  }

  /// A loop that comes round deeper than it began allocates.
  void arrive(uint64_t address, const Path& path, bool is_backward = false) {
    const auto [found, is_new] = paths_.try_emplace(address, path);
    Path& known = found->second;
    bool changed = known.scanner.meet(path.scanner) || is_new;
    if (depth_.of(path) > depth_.of(known) && round_ == 1) {
      if (is_backward) {
        depth_.note_allocation();
      } else {
        known.scanner.move_to(path.scanner.position());
        changed = true;
      }
    }
    if (changed) pending_.insert(address);
  }

  /// What follows a call that never returns belongs to another way, perhaps of another depth. So
  /// if branches lead there too, they have the first word.
  void drain() {
    while (!pending_.empty() || !after_calls_.empty()) {
      if (pending_.empty()) {
        const auto next = after_calls_.extract(after_calls_.begin());
        const auto known = paths_.find(next.key());
        if (known == paths_.end() || depth_.of(known->second) == depth_.of(next.mapped())) {
          arrive(next.key(), next.mapped());
        }
      } else {
        const uint64_t address = pending_.extract(pending_.begin()).value();
        walk_from(address, paths_.at(address));
      }
    }
  }

  void walk_from(uint64_t address, Path path) {
    const std::optional<size_t> function = module_.code().function_at(address);
    if (!function) return;
    Piece& here = piece(*function);
    size_t index = here.index_at(address);
    if (index == here.instructions.size()) is_cut_short_ = true;
    bool is_doubtful = false;
    std::optional<isa::StackPosition> probe_limit;
    for (; index < here.instructions.size(); ++index) {
      if (here.round[index] != 0 && here.round[index] != round_) return;
      here.round[index] = round_;
      const Instruction& instruction = here.instructions[index];
      const uint64_t next = instruction.end();
      // HARNESS_UNLOCK puts back the mode that HARNESS_LOCK read, so the stack stays the same.
      if (!here.is_runtime || instruction.operation != isa::Operation::WriteControl) {
        depth_.step(path, instruction, [&] { return stated_depth(here, next); });
      }
      if (const auto limit = path.scanner.compared_with()) probe_limit = limit;
      const isa::Transfer& transfer = instruction.transfer;
      if (is_branch(transfer)) {
        const bool loops = transfer.conditional && transfer.target && *transfer.target < next;
        const bool probes = loops && probe_limit && depth_.finish_probes(path, *probe_limit);
        if (!probes && !branch(here, index, path)) return;
        probe_limit.reset();
      }
      if (!instruction.is_nop_or_trap())
        is_doubtful = transfer.kind == isa::Transfer::Kind::Call && !transfer.conditional;
      if (!goes_on(here, index, path, is_doubtful)) return;
    }
  }

  /// Whether the next instruction simply continues the walk.
  bool goes_on(const Piece& here, size_t index, const Path& path, bool is_doubtful) {
    const Instruction& instruction = here.instructions[index];
    const uint64_t next = instruction.end();
    if (index + 1 == here.instructions.size() || here.instructions[index + 1].address != next) {
      if (is_doubtful) return false;
      if (const Call* call = here.call_at(instruction.address, true)) {
        leave(*call, path);
      } else if (here.body->counts.undecodable_bytes > 0) {
        is_cut_short_ = true;
      }
      return false;
    }
    if (!here.targets.contains(next) && !paths_.contains(next)) return true;
    if (is_doubtful) {
      after_calls_.insert_or_assign(next, path);
    } else {
      arrive(next, path);
    }
    return false;
  }

  /// Follows the branch if it is taken, and returns whether the next instruction can run.
  bool branch(const Piece& here, size_t index, Path& path) {
    const Instruction& instruction = here.instructions[index];
    const isa::Transfer& transfer = instruction.transfer;
    if (transfer.kind == isa::Transfer::Kind::Return) {
      path.released_if_taken = 0;
      return transfer.conditional;
    }
    Path taken = path;
    depth_.deepen(taken, -std::exchange(taken.released_if_taken, 0));
    path.released_if_taken = 0;
    const Call* const call = here.call_at(instruction.address, false);
    const bool links = transfer.kind == isa::Transfer::Kind::Call ||
                       (index > 0 && instruction.set == InstructionSet::Arm &&
                        code::sets_link(here.instructions[index - 1].decoded()));
    if (const code::Switch* table = here.switch_at(instruction.address)) {
      if (call != nullptr && links) note_call(here, *call, taken);
      (table->targets.empty() ? computed_from_ : switch_from_) = taken;
      for (const uint64_t target : table->targets) jump(instruction.address, target, taken);
      return transfer.conditional;
    }
    if (call ==
        nullptr) {  // a call into the function's midst is Thumb-1's far jump, or a subroutine
      if (transfer.target) jump(instruction.address, *transfer.target, taken);
      return transfer.conditional || links;
    }
    if (!links) {
      leave(*call, taken);
      return transfer.conditional;
    }
    if (calls_millicode(instruction) && call->callee) {
      run_millicode(call->target, path);
      return true;
    }
    note_call(here, *call, taken);
    return transfer.conditional || !program_.never_returns(module_, *call);
  }

  void jump(uint64_t from, uint64_t to, const Path& path) { arrive(to, path, to <= from); }

  static void note(Sites& sites, const Call& call, int64_t held) {
    Frame::Site& site = sites[{call.site, call.kind}];
    site.call = call;
    site.held = std::max(site.held, static_cast<uint64_t>(std::max<int64_t>(held, 0)));
  }

  void note_call(const Piece& here, const Call& call, Path path) {
    // Unwind data is exact at calls, unless hand-written code left out some of its pushes.
    const int64_t stated = stated_depth(here, call.site).value_or(0);
    depth_.deepen(path, std::max<int64_t>(0, stated - depth_.of(path)));
    note(sites_, call, depth_.of(path));
    if (!deepest_call_ || depth_.of(path) > depth_.of(*deepest_call_)) deepest_call_ = path;
  }

  /// A jump out of the piece is a tail call, unless it leads to more of the same frame.
  void leave(const Call& call, const Path& path) {
    const int64_t held = depth_.of(path) - depth_.at_entry();
    if (call.to == Call::To::Pointer) {
      computed_from_ = path;
      return note(held > 0 ? computed_jumps_ : sites_, call, held);
    }
    if (call.to == Call::To::Function && call.callee) {
      const code::Function& callee = module_.function(*call.callee);
      const bool is_plain = callee.kind == code::Function::Kind::Plain;
      const bool is_shared = call.target != callee.start || (callee.guessed && held > 0);
      const bool same_set = callee.set == module_.function(place_.function).set;
      if (callee.kind == code::Function::Kind::Cold || (is_plain && is_shared && same_set)) {
        return jump(call.site, call.target, path);
      }
    }
    note(sites_, call, held);
  }

  /// RISC-V's routines that save registers return with the frame that they made.
  void run_millicode(uint64_t address, Path& path) {
    constexpr int kMostInstructions = 64;
    for (int count = 0; count < kMostInstructions; ++count) {
      const std::optional<size_t> function = module_.code().function_at(address);
      if (!function) break;
      const Piece& here = piece(*function);
      const size_t index = here.index_at(address);
      if (index == here.instructions.size()) break;
      const Instruction& instruction = here.instructions[index];
      depth_.step(path, instruction, [] { return std::nullopt; });
      if (is_branch(instruction.transfer) && !instruction.transfer.target) return;
      address = instruction.transfer.target.value_or(instruction.end());
    }
    is_cut_short_ = true;
  }

  /// Landing pads, and the cases of a table that could not be read, start at the depth of the jump
  /// or the call that leads to them.
  void walk_unreached(size_t function) {
    const std::optional<Path> source = computed_from_  ? computed_from_
                                       : deepest_call_ ? deepest_call_
                                                       : switch_from_;
    const Piece& here = piece(function);
    // Where only a guess gives its end, the rest is more likely a function without a symbol.
    const bool is_bounded = here.has_cfi || !module_.function(function).guessed;
    if (!source || (!is_bounded && !computed_from_)) return;
    for (size_t index = 0; index < here.instructions.size(); ++index) {
      const Instruction& instruction = here.instructions[index];
      if (here.round[index] != 0 || instruction.is_nop_or_trap()) continue;
      Path path = *source;
      if (const std::optional<int64_t> stated = stated_depth(here, instruction.address)) {
        path = fresh_path(instruction.set, *stated);
      } else if ((!is_bounded || !computed_from_) && starts_frame(instruction)) {
        return;
      }
      ++round_;
      walk_from(instruction.address, path);
      drain();
    }
  }

  bool starts_frame(const Instruction& instruction) {
    isa::StackScanner scanner(instruction.set, module_.literals());
    return scanner.next({instruction.address, instruction.bytes}).amount < 0 &&
           !is_branch(instruction.transfer);
  }

  Program& program_;
  Module& module_;
  Place place_;
  StackDepth depth_;
  bool trusts_cfi_ = false;
  bool is_cut_short_ = false;
  unsigned round_ = 1;  // then one more for each stretch of code that no branch leads to
  std::map<size_t, Piece> pieces_;
  std::map<uint64_t, Path> paths_;  // at the targets of branches
  std::set<uint64_t> pending_;
  std::map<uint64_t, Path> after_calls_;
  std::optional<Path> deepest_call_;
  std::optional<Path> switch_from_;
  std::optional<Path> computed_from_;  // to targets that are not known
  Sites sites_;
  Sites computed_jumps_;
};

}  // namespace

Frame frame_at(Program& program, const Place& place) { return Walk(program, place).run(); }

}  // namespace harness::stack
