#include "harness/cli/program_output.hpp"

#include "harness/analysis/comparable.hpp"

namespace harness::cli {
namespace {

constexpr size_t kShownBytes = 200;
constexpr size_t kMostComparedBytes = size_t{64} << 20U;

Facts digest_of(uint64_t size, const Checksum& checksum, std::string_view start) {
  return {{"bytes", static_cast<int64_t>(size)},
          {"checksum", checksum.text()},
          {"start", std::string(start.substr(0, kShownBytes))}};
}

}  // namespace

void OutputDigest::add(std::string_view bytes) {
  if (runs_ == 1) checksum_.add(bytes);
  start_ += bytes.substr(0, (runs_ == 1 ? kShownBytes : kMostComparedBytes) - start_.size());
  size_ += bytes.size();
}

Facts OutputDigest::facts() const {
  if (runs_ == 1) return digest_of(size_, checksum_, start_);
  if (size_ % runs_ != 0) return {{"varies", true}};
  const std::string_view kept = start_;
  if (size_ / runs_ > kept.size() / 2) return {};
  const std::string_view first = kept.substr(0, static_cast<size_t>(size_ / runs_));
  if (!kept.starts_with(kept.substr(first.size()))) return {{"varies", true}};
  Checksum checksum;
  checksum.add(first);
  return digest_of(first.size(), checksum, first);
}

// Output that holds times or addresses differs between any two runs, and says nothing. Output that
// differs only with the engine shows that the engine has changed what the program does.
void compare_outputs(const Facts& memory, const Facts& timed, Run& run) {
  const auto differs = [&](const Facts& other) { return !other.empty() && other != run.output; };
  const bool is_steady = ran_in_engine(run) && find_fact(timed, "checksum") != nullptr;
  if (is_steady && differs(timed) && (!differs(memory) || memory == timed)) {
    mark_incomplete(run, "it printed " + output_of(run.output) + " when it was counted, and " +
                             output_of(timed) +
                             " in each run on the real CPU, so the counts may be of other work; "
                             "try another --backend, or -r 0 if that difference is harmless");
  } else if (differs(timed) || differs(memory)) {
    warn(run, "its own runs printed different output, so they may not have done the same work");
  }
  if (!is_steady || differs(timed) || !differs(memory)) return;
  for (Counter& use : run.memory) {
    use = {.name = use.name,
           .unit = use.unit,
           .reason = "the program printed other output while its memory was followed",
           .remedy = "run it under harness memory to see why"};
  }
}

}  // namespace harness::cli
