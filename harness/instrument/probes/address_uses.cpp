#include "harness/instrument/probes/address_uses.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "harness/analysis/code/tracker.hpp"
#include "harness/instrument/probes/selection.hpp"
#include "harness/isa/bits.hpp"
#include "harness/isa/x86/fields.hpp"

namespace harness::instrument {
namespace {

using code::Piece;
using code::Step;

struct Convention {
  Step (*step)(const Piece&);
  std::vector<uint8_t> arguments;
  uint64_t preserved;  ///< a bit for each register that a call keeps
};

const Convention& convention_of(InstructionSet set) {
  static const Convention x86 = {code::x86_step, {7, 6, 2, 1, 8, 9}, 0xf028};
  static const Convention aarch64 = {code::aarch64_step, {0, 1, 2, 3, 4, 5, 6, 7}, 0x3ff80000};
  static const Convention arm = {code::arm_step, {0, 1, 2, 3}, 0xff0};
  static const Convention thumb = {code::thumb_step, {0, 1, 2, 3}, 0xff0};
  if (set == InstructionSet::X86_64) return x86;
  return set == InstructionSet::Aarch64 ? aarch64 : set == InstructionSet::Arm ? arm : thumb;
}

bool library_reads(std::string_view function, size_t argument) {
  constexpr auto kReadSecond = std::to_array<std::string_view>(
      {"memcpy", "memmove", "mempcpy", "memcmp", "__memcpy_chk", "__memmove_chk", "__aeabi_memcpy",
       "write", "pwrite", "pwrite64"});
  if (argument == 1) return std::ranges::find(kReadSecond, function) != kReadSecond.end();
  return argument == 0 && (function == "memcmp" || function == "bcopy" || function == "fwrite");
}

/// Step knows only the loads that may lead to a branch. These are the vector and string loads too.
struct Access {
  uint64_t registers = 0;
  std::optional<uint64_t> address;
};

Access x86_access(const Piece& piece) {
  constexpr uint32_t kRsi = 6;
  const std::optional<isa::X86Fields> fields = isa::split_x86(piece.bytes);
  if (!fields) return {};
  if (fields->map == 0 && (fields->opcode & 0xfeU) == 0xa4) return {Step::mask(kRsi)};  // MOVS
  if (!isa::uses_operand(*fields) || fields->rm || (fields->map == 0 && fields->opcode == 0x8d))
    return {};
  if (const auto base = fields->base ? fields->base : fields->indexed_base)
    return {Step::mask(*base)};
  const std::span<const uint8_t> operand = fields->after_opcode;
  if (operand.size() < 5 || (operand[0] & 0xc7U) != 5) return {};
  return {0, piece.end() + static_cast<uint64_t>(isa::signed_number(operand.subspan(1, 4)))};
}

Access access_of(const Piece& piece, const Step& step) {
  Access access;
  const uint32_t word = piece.bytes.size() == 4 ? isa::little_endian(piece.bytes) : 0;
  if (piece.set == InstructionSet::X86_64) access = x86_access(piece);
  if (piece.set == InstructionSet::Aarch64 && (word & 0x0a400000U) == 0x08400000 &&
      (word & 0x3b000000U) != 0x18000000)
    access.registers = Step::mask(isa::field(word, 9, 5));
  if (step.op == Step::Op::Load)
    access.registers |= Step::mask(step.first) | Step::mask(step.second);
  return access;
}

/// A function's address must lose the Thumb bit before it is read: BIC with 1.
Step with_bit_cleared(const Piece& piece, const Step& step) {
  const uint32_t word = piece.bytes.size() == 4 ? isa::little_endian(piece.bytes) : 0;
  if (piece.set == InstructionSet::Thumb && (word & 0xf0ffffe0U) == 0x0001f020)
    return Step::sum(isa::field(word, 27, 24), isa::field(word, 3, 0), 0);
  if (piece.set == InstructionSet::Arm && (word & 0x0fe00fffU) == 0x03c00001)
    return Step::sum(isa::field(word, 15, 12), isa::field(word, 19, 16), 0);
  return step;
}

class UseFinder {
 public:
  explicit UseFinder(const Module& module) : code_(module.code()), image_(module.elf(), nullptr) {}

  AddressUses find() && {
    for (size_t function = 0; function < code_.functions().size(); ++function)
      uses_.read.merge(scan(function, {}));
    return std::move(uses_);
  }

 private:
  static constexpr size_t kArgument = SIZE_MAX;
  static constexpr int kDeepest = 4;
  /// The registers that hold the address of a function, or the argument that is asked about.
  using Held = std::map<uint8_t, size_t>;

  [[nodiscard]] std::optional<size_t> starting_at(std::optional<uint64_t> value) const {
    const uint64_t address = image_.code_address(value.value_or(0));
    const std::optional<size_t> function = address != 0 ? code_.function_at(address) : std::nullopt;
    return function && code_.functions()[*function].start == address ? function : std::nullopt;
  }

  [[nodiscard]] std::optional<size_t> taken_by(const Piece& piece, const code::Value& value) const {
    // AArch64's ADRP gives a page, which may happen to be the start of a function.
    if (piece.set == InstructionSet::Aarch64 && (piece.bytes[3] & 0x9fU) == 0x90) return {};
    if (!value.varies) return starting_at(value.number);
    const auto slot = value.source && !value.indexed ? image_.slot(*value.source) : std::nullopt;
    return slot ? starting_at(slot->address) : std::nullopt;
  }

  bool reads_argument(const code::Call& call, size_t argument, InstructionSet set) {
    if (library_reads(callee_of(call, code_), argument)) return true;
    if (!call.callee || depth_ == kDeepest) return false;
    const auto [known, is_new] = reads_.try_emplace({*call.callee, argument}, false);
    if (!is_new) return known->second;
    // A static program's memcpy is an IFUNC, whose stub may have no name.
    for (const code::Call& onward : code_.body(*call.callee).calls) {
      if (onward.to != code::Call::To::Ifunc || !onward.callee) continue;
      for (const std::string_view alias : code_.functions()[*onward.callee].aliases)
        known->second = known->second || library_reads(alias, argument);
    }
    ++depth_;
    const Held passed = {{convention_of(set).arguments[argument], kArgument}};
    known->second = known->second || scan(*call.callee, passed).contains(kArgument);
    --depth_;
    return known->second;
  }

  void pass(const std::vector<code::Call>& calls, const Piece& piece, const Held& held,
            std::set<size_t>& read) {
    const auto call = std::ranges::find(calls, piece.address, &code::Call::site);
    const std::vector<uint8_t>& arguments = convention_of(piece.set).arguments;
    for (size_t index = 0; call != calls.end() && index < arguments.size(); ++index) {
      const auto passed = held.find(arguments[index]);
      if (passed != held.end() && reads_argument(*call, index, piece.set))
        read.insert(passed->second);
    }
  }

  void update(const Piece& piece, const Step& step, const code::Value& result, Held& held) {
    std::optional<size_t> value = step.to < Step::kPc ? taken_by(piece, result) : std::nullopt;
    if (value) uses_.taken.insert(*value);
    // Firmware lies so low that a field's offset may equal an address, but then lacks the Thumb
    // bit.
    if (value && code_.functions()[*value].set == InstructionSet::Thumb && !result.varies &&
        result.number % 2 == 0)
      value.reset();
    for (const uint8_t source : {step.first, step.second}) {
      if (!value && step.op == Step::Op::Sum && held.contains(source)) value = held[source];
    }
    std::erase_if(held, [&](const auto& entry) {
      return entry.first == step.to || (step.writes & Step::mask(entry.first)) != 0;
    });
    if (value && step.to < Step::kPc) held[step.to] = *value;
  }

  /// In the order of addresses, so what it finds is a guess. Returns what is read.
  std::set<size_t> scan(size_t index, Held held) {
    const code::Function& function = code_.functions()[index];
    const code::Region* const region = image_.region_at(function.start, function.section);
    std::set<size_t> read;
    if (region == nullptr) return read;
    Held loaded;  // by the register that has what was first read of each
    std::optional<std::vector<code::Call>> calls;
    code::Tracker tracker(image_, *region);
    code::Sweep sweep(*region, function.start, std::min(function.end, region->end));
    while (const std::optional<Piece> piece = sweep.next()) {
      if (piece->content != code::Content::Code) continue;
      const Convention& convention = convention_of(piece->set);
      const isa::Transfer transfer = tracker.follow(*piece).transfer;
      const Step step = with_bit_cleared(*piece, convention.step(*piece));
      const Access access = access_of(*piece, step);
      if (const auto named = starting_at(access.address)) read.insert(*named);
      for (const auto& [reg, value] : held) {
        if ((access.registers & Step::mask(reg)) == 0) continue;
        if (read.insert(value).second) loaded[step.to] = value;
      }
      // A pointer to a member function may be an offset in a virtual table instead.
      if (step.to == Step::kPc && step.op == Step::Op::Sum && loaded.contains(step.first))
        read.erase(loaded[step.first]);
      if (loaded.contains(Step::kPc)) read.erase(loaded.extract(Step::kPc).mapped());
      update(*piece, step, tracker.result(), held);
      if (!is_branch(transfer) || transfer.conditional || held.empty()) continue;
      if (!calls) calls = code_.body(index).calls;
      pass(*calls, *piece, held, read);
      const bool stays = transfer.kind == isa::Transfer::Kind::Jump &&
                         transfer.target > piece->address && transfer.target < function.end;
      const uint64_t kept = transfer.kind == isa::Transfer::Kind::Call ? convention.preserved : 0;
      if (!stays)
        std::erase_if(held, [&](const auto& each) { return (kept & Step::mask(each.first)) == 0; });
    }
    return read;
  }

  const code::Code& code_;
  code::Image image_;
  AddressUses uses_;
  std::map<std::pair<size_t, size_t>, bool> reads_;  // by function and argument
  int depth_ = 0;
};

}  // namespace

AddressUses address_uses(const Module& module) { return UseFinder(module).find(); }

}  // namespace harness::instrument
