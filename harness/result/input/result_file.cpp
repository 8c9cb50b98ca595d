#include "harness/result/input/result_file.hpp"

#include <unistd.h>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/result/gbench/gbench_json.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/perf/import.hpp"
#include "harness/result/wire/log.hpp"

namespace harness {
namespace {

constexpr const char* kRemedy =
    "name a result that --save wrote, or the output of perf stat -x or -j";

/// Only a label that the file lacks is made up: its name, numbered if it has several runs.
Result labelled(std::vector<Run> runs, const std::string& path) {
  if (runs.empty()) throw Error(quote(path) + " holds no runs", kRemedy);
  if (constexpr size_t kMaxRuns = 10'000; runs.size() > kMaxRuns) {
    throw Error(quote(path) + " holds more than " + plural(kMaxRuns, "run"), "divide it");
  }
  for (size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index].label.empty()) continue;
    runs[index].label = path == "-" ? "standard input" : path;
    if (runs.size() > 1) runs[index].label += " #" + std::to_string(index + 1);
  }
  return {std::move(runs)};
}

Result result_in(const std::string& text, const std::string& path) {
  const std::string_view body = trim(text);
  if (body.empty()) {
    throw Error(quote(path) + " is empty",
                std::string(kRemedy) + ", which goes to standard error unless -o names a file");
  }
  if (contains(body, "\"harness-result\""))
    return labelled(result_from_json(text, path).runs, path);
  std::vector<Run> runs = read_wire_log(text);
  if (runs.empty()) runs = import_gbench(text, path);
  if (runs.empty()) runs = import_table(text, path);
  if (runs.empty()) runs = import_perf_stat(text, path);
  if (!runs.empty()) return labelled(std::move(runs), path);
  if (contains(body, "Performance counter stats for")) {
    throw Error(quote(path) + " is perf's report for people, whose form depends on the locale",
                "run perf stat with -x, or with -j");
  }
  if (body.starts_with('{')) return labelled(result_from_json(text, path).runs, path);
  throw Error(quote(path) + " holds no result, no report of regions and no counts from perf",
              kRemedy);
}

}  // namespace

Result read_result(std::string_view bytes, const std::string& path) {
  return result_in(plain_text(std::string(bytes)), path);
}

Result read_result_file(const std::string& path) {
  return result_in(
      path == "-" ? read_text(STDIN_FILENO, path, kRemedy) : read_text_file(path, kRemedy), path);
}

}  // namespace harness
