// Timings are for memory with no wait states. docs/reference/models.md gives their sources, and the
// choices made where a manual gives a range.

#include "harness/timing/pipeline/costs.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "harness/isa/llvm/opcode_class.hpp"

namespace harness::timing {
namespace {

/// How an instruction overlaps with the one before it.
enum class Overlap : uint8_t {
  None,
  Load,         ///< saves a cycle after a Load whose result is not its address
  Store,        ///< the same, but nothing overlaps with it in turn
  Folded,       ///< saves a cycle after a 16-bit instruction
  VectorMove,   ///< these three save a cycle after another of them, which has another unit
  VectorWhole,  ///< integer arithmetic, but for multiplication
  VectorFloat,
};

/// The first row that matches an opcode holds for it.
struct Row {
  std::string_view opcodes;
  uint8_t cycles = 1;
  uint8_t refill = 0;  ///< more, if it branches
  uint8_t per_register = 0;
  uint8_t stall = 0;  ///< of the next instruction, if that needs the result
  Overlap overlap = Overlap::None;
};

// No row matches these: what they cost is the exception's, or the debugger's.
constexpr std::string_view kTraps = "tSVC tBKPT tHLT t*UDF tTRAP";

constexpr std::array kCortexM0 = std::to_array<Row>({
    {.opcodes = "tLDM* tSTM* tPUSH tPOP", .refill = 2, .per_register = 1},
    {.opcodes = "tLDR* tSTR*", .cycles = 2},
    {.opcodes = "tBL", .cycles = 2, .refill = 2},
    {.opcodes = "t2MRS* t2MSR* t2DMB t2DSB t2ISB", .cycles = 4},
    {.opcodes = "tA* tB* tCM* tCPS tE* tH* tL* tM* tO* tR* tS* tT* tU*", .refill = 2},
});

constexpr std::array kCortexM4 = std::to_array<Row>({
    {.opcodes = "t*LDM* t*STM* tPUSH tPOP VLDMS* VSTMS*", .refill = 3, .per_register = 1},
    {.opcodes = "VLDMD* VSTMD*", .per_register = 2},
    {.opcodes = "t2LDRD* t2STRD* VLDRD VSTRD", .cycles = 3},
    {.opcodes = "t*LDR* t2STREX*", .cycles = 2, .refill = 3, .overlap = Overlap::Load},
    {.opcodes = "tSTR*r t2STR*s", .cycles = 2, .overlap = Overlap::Store},
    {.opcodes = "t2TB?", .cycles = 3, .refill = 3},
    {.opcodes = "tB t2B t*Bcc tCB*Z tBL", .refill = 1},
    {.opcodes = "t2?DIV", .cycles = 7},
    {.opcodes = "t2IT", .overlap = Overlap::Folded},
    {.opcodes = "t2ISB", .cycles = 3},
    {.opcodes = "t*", .refill = 2},
    {.opcodes = "VLDRS VSTRS VMOVRR? VMOV?RR", .cycles = 2},
    {.opcodes = "VDIVS VSQRTS", .cycles = 14, .stall = 1},
    {.opcodes = "V*ML?S VF*M?S", .cycles = 3, .stall = 1},
    {.opcodes = "VADDS VSUBS V*MULS V*TO*S", .stall = 1},
    {.opcodes = "V*S VMOVSR VCVT?SH VMSR FCONSTS FMSTAT"},
});

constexpr std::array kCortexM55 = std::to_array<Row>({
    {.opcodes = "t*LDM* t*STM* tPUSH tPOP VLDM* VSTM*", .refill = 3, .per_register = 1},
    {.opcodes = "t*LDR* VLDR?", .refill = 3, .stall = 1},
    {.opcodes = "t2LE* MVE_LETP", .cycles = 0},
    {.opcodes = "t2TB?", .cycles = 2, .refill = 3},
    {.opcodes = "t2?DIV", .cycles = 7},
    {.opcodes = "t*MUL* t2*MLA* t2*MLS*", .stall = 1},
    {.opcodes = "t2IT", .overlap = Overlap::Folded},
    {.opcodes = "MVE_VLD* MVE_VST*", .cycles = 2, .overlap = Overlap::VectorMove},
    {.opcodes = "MVE_V*MUL* MVE_V*ML* MVE_V*f16* MVE_V*f32*",
     .cycles = 2,
     .overlap = Overlap::VectorFloat},
    {.opcodes = "MVE_VCTP* MVE_VPST MVE_VPNOT"},
    {.opcodes = "MVE_V*", .cycles = 2, .overlap = Overlap::VectorWhole},
    {.opcodes = "t* MVE_*", .refill = 2},
    {.opcodes = "VDIVD VSQRTD", .cycles = 29, .stall = 1},
    {.opcodes = "V*ML?D", .cycles = 35, .stall = 1},
    {.opcodes = "VF*M?D", .cycles = 23, .stall = 1},
    {.opcodes = "V*MULD", .cycles = 20, .stall = 1},
    {.opcodes = "VADDD VSUBD", .cycles = 14, .stall = 1},
    {.opcodes = "VDIVS VSQRTS", .cycles = 15, .stall = 1},
    {.opcodes = "VDIVH VSQRTH", .cycles = 8, .stall = 1},
    {.opcodes = "V*ML?S V*ML?H", .stall = 3},
    {.opcodes = "VMOV* VSTR* VCMP* VMRS* VMSR* V?ETLN* FCONST? FMSTAT"},
    {.opcodes = "V*", .stall = 1},
});

const Row* find_row(std::span<const Row> rows, std::string_view name) {
  if (name.empty() || name_matches(name, kTraps)) return nullptr;
  const auto row =
      std::ranges::find_if(rows, [&](const Row& each) { return name_matches(name, each.opcodes); });
  return row == rows.end() ? nullptr : &*row;
}

bool needs_result(const PipelineOperation& user, const PipelineOperation& maker, bool for_address) {
  for (const RegisterRead& read : user.reads) {
    if (for_address && !read.for_address) continue;
    for (const RegisterWrite& write : maker.writes) {
      // A base register that was written back is ready at once.
      const bool is_base = std::ranges::any_of(maker.reads, [&](const RegisterRead& own) {
        return own.for_address && own.part == write.part;
      });
      const bool written_back = is_base && maker.writes.end() - maker.writes.begin() > 1;
      if (write.part == read.part && !written_back) return true;
    }
  }
  return false;
}

bool overlaps(const Decoded& now, Overlap kind, const Decoded& before, Overlap kind_before) {
  switch (kind) {
    case Overlap::None:
      return false;
    case Overlap::Load:
    case Overlap::Store:
      return kind_before == Overlap::Load && now.instruction.kind != InstructionClass::Branch &&
             !needs_result(now.operation, before.operation, true);
    case Overlap::Folded:
      return before.instruction.length == 2;
    default:
      return kind_before >= Overlap::VectorMove && kind_before != kind;
  }
}

struct CycleTable {
  std::string_view core;
  std::string_view origin;
  std::span<const Row> rows;
};

constexpr std::array<CycleTable, 3> kTables = {{
    {"cortex-m0", "Arm's timings", kCortexM0},
    {"cortex-m4", "Arm's timings", kCortexM4},
    {"cortex-m55", "approximate timings", kCortexM55},
}};

}  // namespace

std::optional<Costs> table_costs(std::string_view core, const DecodedCode& code) {
  const auto* const table = std::ranges::find(kTables, core, &CycleTable::core);
  if (table == kTables.end()) return std::nullopt;
  Costs costs{std::vector<double>(code.positions(), 1), std::vector<bool>(code.positions()),
              std::vector<uint8_t>(code.blocks()), std::string(table->origin)};
  std::unordered_map<std::string_view, const Row*> rows;
  for (uint32_t block = 0; block < code.blocks(); ++block) {
    const Row* before = nullptr;
    for (uint32_t position = code.begin(block); position < code.end(block); ++position) {
      const Decoded& now = code.at(position);
      const auto [known, is_new] = rows.try_emplace(now.instruction.name);
      if (is_new) known->second = find_row(table->rows, now.instruction.name);
      const Row* const row = known->second;
      costs.guessed[position] = row == nullptr;
      if (row != nullptr) {
        int cycles = row->cycles + row->per_register * now.operation.listed;
        if (before != nullptr) {
          const Decoded& last = code.at(position - 1);
          if (overlaps(now, row->overlap, last, before->overlap)) --cycles;
          if (needs_result(now.operation, last.operation, false)) cycles += before->stall;
        }
        costs.cycles[position] = cycles;
        costs.refill[block] = row->refill;
      }
      before = row;
    }
  }
  return costs;
}

}  // namespace harness::timing
