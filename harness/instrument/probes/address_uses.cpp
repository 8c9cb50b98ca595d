#include "harness/instrument/probes/address_uses.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "harness/analysis/code/register_tracker.hpp"
#include "harness/instrument/probes/selection.hpp"

namespace harness::instrument {
namespace {

using isa::Operation;

bool library_reads(std::string_view function, size_t argument) {
  constexpr auto kReadSecond = std::to_array<std::string_view>(
      {"memcpy", "memmove", "mempcpy", "memcmp", "__memcpy_chk", "__memmove_chk", "__aeabi_memcpy",
       "write", "pwrite", "pwrite64"});
  if (argument == 1) return std::ranges::find(kReadSecond, function) != kReadSecond.end();
  return argument == 0 && (function == "memcmp" || function == "bcopy" || function == "fwrite");
}

/// The registers whose values an instruction passes on to its destination, perhaps with an offset.
/// A function's address must lose the Thumb bit before it is read, by BIC with 1.
isa::RegisterSet passed_on(const code::RegisterTracker& tracker) {
  const isa::Instruction& last = tracker.last();
  if (last.operation == Operation::AndNot && last.second.immediate == 1)
    return isa::mask(last.first);
  return tracker.sum() && !tracker.sum()->is_loaded ? tracker.sum()->registers() : 0;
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
  using Held = std::map<isa::Register, size_t>;

  [[nodiscard]] std::optional<size_t> starting_at(std::optional<uint64_t> value) const {
    const uint64_t address = image_.code_address(value.value_or(0));
    const std::optional<size_t> function = address != 0 ? code_.function_at(address) : std::nullopt;
    return function && code_.functions()[*function].start == address ? function : std::nullopt;
  }

  [[nodiscard]] std::optional<size_t> taken_by(const code::RegisterTracker& tracker) const {
    // The upper bits of an address may happen to be those of a function's start.
    if (tracker.last().operation == Operation::UpperBits) return {};
    const code::Value& value = tracker.result();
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
    const Held passed = {{isa::architecture(set).arguments[argument], kArgument}};
    known->second = known->second || scan(*call.callee, passed).contains(kArgument);
    --depth_;
    return known->second;
  }

  void pass(const std::vector<code::Call>& calls, const code::Chunk& chunk, const Held& held,
            std::set<size_t>& read) {
    const auto call = std::ranges::find(calls, chunk.address, &code::Call::site);
    const std::span<const isa::Register> arguments = isa::architecture(chunk.set).arguments;
    for (size_t index = 0; call != calls.end() && index < arguments.size(); ++index) {
      const auto passed = held.find(arguments[index]);
      if (passed != held.end() && reads_argument(*call, index, chunk.set))
        read.insert(passed->second);
    }
  }

  void update(const code::RegisterTracker& tracker, Held& held) {
    const isa::Register to = tracker.last().destination;
    const code::Value& result = tracker.result();
    std::optional<size_t> value = to < isa::kPc ? taken_by(tracker) : std::nullopt;
    if (value) uses_.taken.insert(*value);
    // Firmware lies so low that a field's offset may equal an address, but then lacks the Thumb
    // bit.
    if (value && code_.functions()[*value].set == InstructionSet::Thumb && !result.varies &&
        result.number % 2 == 0)
      value.reset();
    for (const auto& [reg, function] : held) {
      if (!value && (passed_on(tracker) & isa::mask(reg)) != 0) value = function;
    }
    keep_only(~tracker.overwritten(), held);
    if (value && to < isa::kPc) held[to] = *value;
  }

  static void keep_only(isa::RegisterSet kept, Held& held) {
    std::erase_if(held, [&](const auto& entry) { return (kept & isa::mask(entry.first)) == 0; });
  }

  /// `loaded` tells, by register, the function of which it has what was first read.
  void note_access(const isa::Instruction& load, const Held& held, Held& loaded,
                   std::set<size_t>& read) const {
    const isa::RegisterSet address =
        isa::mask(load.memory.base) | isa::mask(load.memory.offset.reg);
    if (const auto named = starting_at(load.relative_address())) read.insert(*named);
    for (const auto& [reg, function] : held) {
      if ((address & isa::mask(reg)) != 0 && read.insert(function).second)
        loaded[load.destination] = function;
    }
  }

  /// In the order of addresses, so what it finds is a guess. Returns what is read.
  std::set<size_t> scan(size_t index, Held held) {
    const code::Function& function = code_.functions()[index];
    const code::TextSection* const text = image_.text_at(function.start, function.section);
    std::set<size_t> read;
    if (text == nullptr) return read;
    Held loaded;
    std::optional<std::vector<code::Call>> calls;
    code::RegisterTracker tracker(image_, *text);
    code::Sweep sweep(*text, function.start, std::min(function.end, text->end));
    while (const std::optional<code::Chunk> chunk = sweep.next()) {
      if (chunk->content != code::Content::Code) continue;
      const isa::Transfer transfer = tracker.follow(chunk->decoded()).transfer;
      const isa::Instruction& instruction = tracker.last();
      // x86 code that patches a function may do so without reading it.
      if (instruction.memory.loads ||
          (instruction.memory.stores && chunk->set == InstructionSet::X86_64))
        note_access(instruction, held, loaded, read);
      // A pointer to a member function may be an offset in a virtual table instead.
      const isa::RegisterSet jumped_by =
          instruction.destination == isa::kPc ? passed_on(tracker) : 0;
      for (const auto& [reg, source] : loaded) {
        if (reg == isa::kPc || (jumped_by & isa::mask(reg)) != 0) read.erase(source);
      }
      loaded.erase(isa::kPc);
      update(tracker, held);
      if (!is_branch(transfer) || transfer.conditional || held.empty()) continue;
      if (!calls) calls = code_.body(index).calls;
      pass(*calls, *chunk, held, read);
      const bool stays = transfer.kind == isa::Transfer::Kind::Jump &&
                         transfer.target > chunk->address && transfer.target < function.end;
      const bool calls_one = transfer.kind == isa::Transfer::Kind::Call;
      if (!stays) keep_only(calls_one ? isa::architecture(chunk->set).callee_saved : 0, held);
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
