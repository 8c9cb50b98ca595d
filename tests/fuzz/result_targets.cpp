// The targets whose input becomes a result.

#include <algorithm>

#include "harness/analysis/profile/probed_profile.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/core/wire.h"
#include "harness/result/input/result_file.hpp"
#include "harness/result/perf/import.hpp"
#include "harness/result/wire/filter.hpp"
#include "harness/result/wire/log.hpp"
#include "tests/fuzz/render.hpp"
#include "tests/fuzz/targets.hpp"

namespace harness::fuzz {
namespace {

/// Gives each record its right checksum, without which no mutation would get past the first check.
/// One that ends in "!" stays as it is.
std::string with_checksums(std::string_view log) {
  std::string sealed;
  const auto write = [](void* text, const char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(bytes, size);
  };
  for (const std::string_view line : split(log, '\n')) {
    if (!line.starts_with(kWireTag) || line.ends_with('!')) {
      sealed.append(line).append("\n");
      continue;
    }
    HarnessWire wire = {write, &sealed, 0, 0, UINT32_MAX};
    for (const char byte : line.substr(0, line.find(" *"))) harness_wire_byte(&wire, byte);
    harness_wire_close(&wire);
  }
  return sealed;
}

/// The other text and the records.
std::pair<std::string, std::string> filtered(std::string_view log, size_t piece) {
  WireFilter filter;
  std::string text;
  for (size_t start = 0; start < log.size(); start += piece) {
    text += filter.feed(log.substr(start, piece));
  }
  text += filter.finish();
  return {text, filter.log()};
}

}  // namespace

void fuzz_wire(std::string_view bytes) {
  const size_t choice = choice_in(bytes);
  const std::string log = with_checksums(bytes);
  if (choice % 5 == 0) {
    return require(filtered(log, log.size()) == filtered(log, 1 + choice % 7),
                   "it makes no difference how a log is cut");
  }
  show_result({read_wire_log(log)}, choice);
}

/// The first line is the table, and the rest is the log of a run.
void fuzz_probes(std::string_view bytes) {
  const size_t end = std::min(bytes.find('\n'), bytes.size());
  const ProbeTable table = read_probe_table(bytes.substr(0, end), "input");
  const std::string text = to_json(table);
  require(to_json(read_probe_table(text, "again")) == text, "a table is the same when read again");
  Result result;
  for (const CallRun& reports : read_call_reports(with_checksums(bytes.substr(end)))) {
    add_profile(result.runs.emplace_back(), reports, table, elf_seed("hosted"));
  }
  show_result(result, choice_in(bytes));
}

void fuzz_result(std::string_view bytes) {
  show_result(read_result(bytes, "input"), choice_in(bytes));
}

void fuzz_perf(std::string_view bytes) {
  show_result({import_perf_stat(plain_text(std::string(bytes)), "input")}, choice_in(bytes));
}

}  // namespace harness::fuzz
