// Opcodes: Intel's Software Developer's Manual, volume 2, appendix A; their flags: volume 1,
// appendix A.

#include "backends/native/cache/app_instruction.hpp"

#include "harness/isa/transfer.hpp"
#include "harness/isa/x86/move.hpp"
#include "harness/trace/marker.hpp"

namespace harness::native {
namespace {

// What each opcode is:
//   .  plain             r  reads flags        o  overwrites them    b  a branch
//   s  a shift           g  it depends on the ModRM byte or a prefix
//   t  a trap            u  unsupported        G  uses GS            x  a string instruction
constexpr std::string_view kOneByteOpcodes =
    "oooooo..oooooo.."
    "oooooo..oooooo.."
    "oooooo..oooooo.."
    "oooooo..oooooo.."
    "................"
    "................"
    "................"
    "bbbbbbbbbbbbbbbb"
    "oo.ooo........g."
    "............ro.r"
    "....xxxxooxxxxxx"
    "................"
    "ssbb...g..uutg.u"
    "ss........gg...."
    "bbbb....bb.b...."
    ".t..t.gg......gg";

constexpr std::string_view kTwoByteOpcodes =
    ".g...g.....t...."
    "...............g"
    "..............oo"
    "....u...g......."
    "rrrrrrrrrrrrrrrr"
    "................"
    "................"
    "................"
    "bbbbbbbbbbbbbbbb"
    "rrrrrrrrrrrrrrrr"
    "..g......G....g."
    "oo...G...t......"
    "oo.............."
    "................"
    "................"
    "...............t";

using Kind = AppInstruction::Kind;
using Flags = AppInstruction::Flags;

struct Prefixes {
  bool gs = false;
  bool short_operand = false;
  bool short_address = false;
  bool repeat = false;
};

Prefixes prefixes_of(const AppInstruction& one) {
  Prefixes prefixes;
  for (size_t index = 0; index < one.layout.opcode; ++index) {
    const uint8_t byte = one.byte(index);
    prefixes.gs |= byte == 0x65;
    prefixes.short_operand |= byte == 0x66 && (one.layout.rex & 8U) == 0;
    prefixes.short_address |= byte == 0x67;
    prefixes.repeat |= byte == 0xf2 || byte == 0xf3;
  }
  return prefixes;
}

std::span<const uint8_t> as_numbers(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

void classify_branch(AppInstruction& one, const Prefixes& prefixes) {
  using Transfer = isa::Transfer::Kind;
  const isa::Transfer transfer = isa::decode_x86({one.address, as_numbers(one.bytes)});
  if (transfer.target) one.target = *transfer.target;
  if (transfer.conditional) one.flags = Flags::Reads;
  if (prefixes.short_operand) {  // Intel and AMD disagree on what that does
    one.kind = Kind::Unsupported;
  } else if (transfer.kind == Transfer::Return) {
    one.kind = Kind::Return;
  } else if (transfer.kind == Transfer::Call) {
    one.kind = transfer.target ? Kind::Call : Kind::ComputedCall;
  } else {
    one.kind = transfer.conditional ? Kind::Conditional
               : transfer.target    ? Kind::Jump
                                    : Kind::ComputedJump;
  }
}

/// `opcode` has 0x0f in its second byte if it is of the second map.
void classify_group(AppInstruction& one, unsigned opcode, const Prefixes& prefixes) {
  const unsigned modrm = one.layout.operand != 0 ? one.byte(one.layout.operand) : 0;
  const unsigned extension = modrm >> 3U & 7U;
  const auto choose = [&](bool is_so, Kind kind) { one.kind = is_so ? kind : Kind::Plain; };
  switch (opcode) {
    case 0x8e:
      return choose(extension == 5, Kind::UsesGs);
    case 0xc7:
      return choose(modrm == 0xf8, Kind::Unknown);  // XBEGIN
    case 0xcd:
      one.kind = one.bytes.back() == '\x80' ? Kind::OldSystemCall : Kind::Trap;
      return;
    case 0xda:
    case 0xdb:
      if (modrm >= 0xc0) one.flags = Flags::Reads;  // FCMOV
      return;
    case 0xf6:
    case 0xf7:
      if (extension == 0 || extension == 3) one.flags = Flags::Overwrites;  // TEST, NEG
      return;
    case 0xfe:
    case 0xff:
      if (extension <= 1) one.flags = Flags::Overwrites;
      if (opcode == 0xff && (extension == 2 || extension == 4)) {
        return classify_branch(one, prefixes);
      }
      return choose(extension == 3 || extension == 5, Kind::Unsupported);  // far ones
    case 0x0f01:
      return choose(modrm == 0xd0, Kind::AsksState);
    case 0x0f05:
      return choose(true, Kind::SystemCall);
    case 0x0f1f:
      return choose(trace::looks_like_marker(InstructionSet::X86_64, as_numbers(one.bytes)),
                    Kind::Marker);
    case 0x0f38:
      if (one.byte(one.layout.opcode + 2U) == 0xf6) one.flags = Flags::Reads;  // ADOX
      return;
    case 0x0fa2:
      return choose(true, Kind::AsksCpu);
    default:  // RDGSBASE and WRGSBASE
      return choose(prefixes.repeat && modrm >= 0xc0 && (extension | 2U) == 3, Kind::UsesGs);
  }
}

/// A shift by nothing keeps the flags, and a rotation keeps most.
bool shift_overwrites_flags(const AppInstruction& one) {
  const bool is_shift = (one.byte(one.layout.operand) & 0x20U) != 0;
  return is_shift && (one.layout.immediate == 0 || (one.byte(one.bytes.size() - 1) & 0x1fU) != 0);
}

void classify(AppInstruction& one, const Prefixes& prefixes) {
  unsigned opcode = one.byte(one.layout.opcode);
  char what = kOneByteOpcodes[opcode];
  if (opcode == 0x0f) {
    opcode = 0x0f00U | one.byte(one.layout.opcode + 1U);
    what = kTwoByteOpcodes[opcode & 0xffU];
  } else if (opcode == 0xc5 && (one.byte(one.layout.opcode + 2U) | 1U) == 0x2f) {
    what = 'o';  // VCOMISD and its kin
  }
  if (what == '.') return;
  if (what == 'o' || (what == 's' && shift_overwrites_flags(one))) one.flags = Flags::Overwrites;
  if (what == 'r') one.flags = Flags::Reads;
  if (what == 'b') classify_branch(one, prefixes);
  if (what == 'g') classify_group(one, opcode, prefixes);
  if (what == 't') one.kind = Kind::Trap;
  if (what == 'u') one.kind = Kind::Unsupported;
  if (what == 'G') one.kind = Kind::UsesGs;
  if (what == 'x' && prefixes.repeat) {
    one.kind = prefixes.short_address ? Kind::Unsupported : Kind::Repeated;
  }
}

}  // namespace

AppInstruction decode(uint64_t address, std::string_view code) {
  AppInstruction one{.address = address, .layout = x86_layout(as_numbers(code))};
  if (one.layout.length == 0) return one;
  one.bytes = code.substr(0, one.layout.length);
  one.kind = Kind::Plain;
  one.flags = Flags::Keeps;
  one.is_rip_relative = one.layout.operand != 0 && (one.byte(one.layout.operand) & 0xc7U) == 5;
  if (one.is_rip_relative) {
    one.target = encoder::x86::rip_relative_address(one.bytes, one.layout.operand + 1U, one.end());
  }
  const Prefixes prefixes = prefixes_of(one);
  classify(one, prefixes);
  if (one.is_rip_relative && prefixes.short_address) one.kind = Kind::Unknown;
  if (prefixes.gs) one.kind = Kind::UsesGs;
  if (one.kind >= Kind::Trap) one.flags = Flags::Reads;
  return one;
}

bool may_store(const AppInstruction& instruction) {
  const X86Layout& layout = instruction.layout;
  const unsigned opcode = instruction.byte(layout.opcode);
  if (layout.operand == 0) {
    const bool is_arithmetic = opcode < 0x40 && opcode != 0x0f;
    return !is_arithmetic && opcode >> 4U != 0xb && opcode >> 3U != 0x0b && opcode != 0x90;
  }
  const bool only_reads = opcode == 0x8b || opcode == 0x8d || (opcode < 0x40 && opcode % 8 == 3);
  // PUSH and MASKMOVDQU store though their operands are registers.
  const bool stores_anyway = opcode == 0xff || instruction.byte(layout.operand - 1U) == 0xf7;
  return !only_reads && (instruction.byte(layout.operand) < 0xc0 || stores_anyway);
}

}  // namespace harness::native
