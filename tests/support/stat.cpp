#include "tests/support/stat.hpp"

#include "harness/base/file.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/result/target.hpp"

namespace harness::test {

std::string program(const std::string& name, const std::string& target) {
  return build_path("tests/programs/" + name + "-" + target);
}

int64_t Stat::count(const std::string& event) const {
  if (run.is_null() || run.at("counters").at(event).at("value").is_null()) {
    throw std::runtime_error("no value for " + event + ": " + err);
  }
  return run.at("counters").at(event).at("value");
}

nlohmann::json Stat::region(const std::string& name) const {
  for (const auto& region : run["regions"]) {
    if (region["name"] == name) return region;
  }
  throw std::runtime_error("no region " + name + ": " + err);
}

nlohmann::json saved_run(const std::string& path) {
  const auto text = read_file(path);
  return text ? nlohmann::json::parse(*text).at("runs").at(0) : nlohmann::json();
}

Stat stat(const Arguments& arguments, const Arguments& launcher, const std::string& input) {
  const Scratch scratch;
  const std::string path = scratch.path("result.json");
  const Outcome outcome =
      run(launcher + Arguments{harness_path(), "stat", "--save", path} + arguments, input);
  return {outcome, saved_run(path)};
}

std::vector<Engine> plugin_engines() {
  std::vector<Engine> engines = {{"qemu10", "aarch64", "qemu", "HARNESS_TEST_QEMU"}};
  for (const std::string& target : kTargets) engines.push_back({target, target, "qemu"});
  return engines;
}

std::vector<Engine> fast_engines() {
  std::vector<Engine> engines = plugin_engines();
  engines.push_back({"native", "x86_64", "native"});
  return engines;
}

std::vector<Engine> all_engines() {
  std::vector<Engine> engines = fast_engines();
  engines.push_back({"qemu10_log", "aarch64", "qemu-log", "HARNESS_TEST_QEMU"});
  for (const std::string& target : kTargets) {
    engines.push_back({target + "_log", target, "qemu-log"});
  }
  return engines;
}

bool has_native() { return host_target()->name == "x86_64"; }

void BackendTest::SetUp() {
  if (is_native() && !has_native()) GTEST_SKIP() << "this is no x86-64 CPU";
}

Stat BackendTest::measure(const Arguments& arguments, const Arguments& launcher) {
  return stat(Arguments{"--backend", GetParam()} + arguments, launcher);
}

void EngineTest::SetUp() {
  if (GetParam().is_native() && !has_native()) GTEST_SKIP() << "this is no x86-64 CPU";
  options_ = {"--backend", GetParam().backend};
  if (GetParam().variable.empty()) return;
  const std::string emulator = lookup(current_environment(), GetParam().variable).value_or("");
  if (emulator.empty()) GTEST_SKIP() << GetParam().variable << " names no second QEMU";
  options_ = options_ + Arguments{"--qemu", emulator};
}

std::string EngineTest::own(const std::string& name) { return program(name, GetParam().target); }

Stat EngineTest::measure(const Arguments& arguments) const { return stat(options_ + arguments); }

double EngineTest::spins(const Arguments& before, const Arguments& after) const {
  // Numbers of equal length, so that reading them costs the same.
  const int64_t few = measure(before + Arguments{"1000"} + after).count();
  const int64_t many = measure(before + Arguments{"3000"} + after).count();
  return static_cast<double>(many - few) / (2 * 2000);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

void expect_refusal(const Outcome& outcome, int status, const std::vector<std::string>& parts) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(lines_of(outcome.err), testing::ElementsAre(testing::StartsWith("harness: ")));
  for (const std::string& part : parts) EXPECT_THAT(outcome.err, testing::HasSubstr(part));
}

}  // namespace harness::test
