#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/command.hpp"

namespace harness::test {

inline const std::vector<std::string> kTargets = {"x86_64", "aarch64", "armv7", "riscv64"};

/// The path of a program from tests/programs.
std::string program(const std::string& name, const std::string& target);

/// A finished `harness stat`, with the run that it saved.
struct Stat : Outcome {
  mutable nlohmann::json run;  // so that a missing key reads as null

  /// Throws if the counter has no value.
  [[nodiscard]] int64_t count(const std::string& event = "instructions") const;
  /// Throws if there is no such region.
  [[nodiscard]] nlohmann::json region(const std::string& name) const;
  [[nodiscard]] std::string warnings() const { return run.at("warnings").dump(); }
};

/// `launcher` goes in front of harness, as in {"env", "NAME=VALUE"}.
Stat stat(const Arguments& arguments, const Arguments& launcher = {},
          const std::string& input = "");

/// The first run of a result file; null if there is no file.
nlohmann::json saved_run(const std::string& path);

/// A way of counting exactly, on one target.
struct Engine {
  std::string name;
  std::string target;
  std::string backend;
  std::string variable;  ///< names an optional second QEMU

  [[nodiscard]] bool is_log() const { return backend == "qemu-log"; }
  [[nodiscard]] bool is_native() const { return backend == "native"; }
};

inline void PrintTo(const Engine& engine, std::ostream* out) { *out << engine.name; }

/// The installed QEMU on every target, and a newer one on aarch64.
std::vector<Engine> plugin_engines();
/// Those, and the native backend.
std::vector<Engine> fast_engines();
std::vector<Engine> all_engines();

/// Whether this CPU can run the native backend.
bool has_native();

/// A test that runs with each of some backends, and skips where this CPU cannot run one.
class BackendTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  [[nodiscard]] static bool is_native() { return GetParam() == std::string("native"); }
  [[nodiscard]] static Stat measure(const Arguments& arguments, const Arguments& launcher = {});
};

/// A test that runs on each engine, and skips where that is an absent second QEMU or needs another
/// CPU.
class EngineTest : public testing::TestWithParam<Engine> {
 public:
  static std::string name_of(const testing::TestParamInfo<Engine>& info) { return info.param.name; }

 protected:
  void SetUp() override;
  [[nodiscard]] static std::string own(const std::string& name);
  [[nodiscard]] Stat measure(const Arguments& arguments) const;

  /// How many calls of spin(TURNS) are counted, from how the count grows with TURNS. `before` and
  /// `after` are the arguments around that number.
  [[nodiscard]] double spins(const Arguments& before, const Arguments& after = {}) const;

 private:
  Arguments options_;
};

std::vector<std::string> lines_of(const std::string& text);

/// Expects the status and one line of explanation that holds each of `parts`.
void expect_refusal(const Outcome& outcome, int status, const std::vector<std::string>& parts);

inline nlohmann::json instructions(const Stat& ran, const std::string& region) {
  return ran.region(region)["counters"]["instructions"];
}

}  // namespace harness::test
