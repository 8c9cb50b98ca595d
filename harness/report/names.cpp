
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"

namespace harness {
namespace {

constexpr uint32_t kArm = 0x41;

struct Cortex {
  uint32_t part;
  std::string_view name;
};

constexpr auto kCortexes = std::to_array<Cortex>({
    {0xc05, "A5"},  {0xc07, "A7"},  {0xc08, "A8"},  {0xc09, "A9"},  {0xc0d, "A12"}, {0xc0e, "A17"},
    {0xc0f, "A15"}, {0xc14, "R4"},  {0xc15, "R5"},  {0xc17, "R7"},  {0xc18, "R8"},  {0xc20, "M0"},
    {0xc21, "M1"},  {0xc23, "M3"},  {0xc24, "M4"},  {0xc27, "M7"},  {0xc60, "M0+"}, {0xd01, "A32"},
    {0xd03, "A53"}, {0xd04, "A35"}, {0xd05, "A55"}, {0xd07, "A57"}, {0xd08, "A72"}, {0xd09, "A73"},
    {0xd0a, "A75"}, {0xd0b, "A76"}, {0xd13, "R52"}, {0xd20, "M23"}, {0xd21, "M33"}, {0xd22, "M55"},
    {0xd23, "M85"},
});

std::string down_to_depth(std::string_view name, int deepest) {
  std::string text;
  int depth = 0;
  for (size_t index = 0; index < name.size(); ++index) {
    if (name.substr(0, index).ends_with("operator")) {  // its brackets pair with none
      const size_t end = std::min(name.find_first_not_of("<>=-", index), name.size());
      if (depth <= deepest) text += name.substr(index, end - index);
      index = end;
      if (index == name.size()) break;
    }
    const char letter = name[index];
    const bool is_empty_list = index > 0 && name[index - 1] == '(';
    if ((letter == '>' || letter == ')') && depth > 0 && --depth == deepest && !is_empty_list) {
      text += "...";
    }
    if (depth <= deepest) text += letter;
    if (letter == '<' || letter == '(') ++depth;
  }
  return text;
}

}  // namespace

std::string cpu_name(const Run& run) {
  std::string cpu = fact_text(run.machine, fact::kCpu);
  // Both registers hold implementer, variant, architecture, part and revision: 0xIIVAPPPR.
  const uint32_t id =
      cpu.starts_with("0x") ? parse_number<uint32_t>(cpu.substr(2), 16).value_or(0) : 0;
  const auto* const core = std::ranges::find(kCortexes, id >> 4U & 0xfffU, &Cortex::part);
  if (id >> 24U != kArm || core == kCortexes.end()) return cpu;
  return fmt::format("Cortex-{} r{}p{} ({})", core->name, id >> 20U & 0xfU, id & 0xfU, cpu);
}

std::string brief_name(const std::string& name) {
  constexpr size_t kMaxWidth = 72;
  std::string text = name;
  for (int depth = 2; depth >= 0 && text.size() > kMaxWidth; --depth)
    text = down_to_depth(name, depth);
  return text;
}

}  // namespace harness
