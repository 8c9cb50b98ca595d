#include "harness/report/probe_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {

std::string probe_summary(const ProbeTable& table, const std::string& output) {
  size_t probed = 0;
  size_t imports = 0;
  size_t blocks = 0;
  size_t marked = 0;
  std::string skipped;
  for (const ProbeTable::Function& function : table.functions) {
    if (!function.skipped.empty())
      skipped += "  skipped " + printable(demangle(function.symbol)) + ": " +
                 printable(function.skipped) + "\n";
    if (function.skipped.empty()) ++(function.address ? probed : imports);
    blocks += function.blocks.size();
    marked += static_cast<size_t>(std::ranges::count_if(
        function.blocks, [](const ProbeTable::Block& block) { return block.mark.has_value(); }));
  }
  std::string text = fmt::format("{}: probes in {} of {}", printable(output), with_commas(probed),
                                 plural(table.functions.size() - imports, "function"));
  if (imports != 0) text += ", at calls of " + with_commas(imports) + " in shared libraries";
  if (table.has_coverage)
    text += fmt::format(", and in {} of {}", with_commas(marked), plural(blocks, "block"));
  return text + "; " + plural(table.added_code, "byte") +
         (table.is_firmware
              ? " of probes, beside the runtime's code and RAM, which harness size shows\n"
              : " of code added\n") +
         skipped;
}

}  // namespace harness
