// What is written is read back as it was.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "harness/core/wire.h"
#include "harness/result/json/result_json.hpp"
#include "harness/result/wire/filter.hpp"
#include "tests/unit/property/property.hpp"

namespace harness::test {
namespace {

/// Any bytes but 0, which ends a C string.
std::string any_bytes() {
  std::string bytes(any_in(0, 12), ' ');
  for (char& byte : bytes) byte = static_cast<char>(any_in(1, 255));
  return bytes;
}

/// UTF-8 with what JSON and its comments give a meaning to.
std::string any_text() {
  constexpr std::array kPieces = {"a", " ", "\"", "\\", "\n", "\x1b", "//", "/*", "{", "é", "𝄞"};
  std::string text;
  for (uint64_t left = any_in(1, 5); left > 0; --left) {
    text += kPieces.at(any_in(0, kPieces.size() - 1));
  }
  return text;
}

TEST(RoundTripProperty, WireRecordsSurviveOtherTextAndAnyCuts) {
  check_property(100, [] {
    std::string log;
    std::string other;
    const auto write = [](void* text, const char* bytes, size_t size) {
      static_cast<std::string*>(text)->append(bytes, size);
    };
    HarnessWire wire = {write, &log, any_number(), 0, 0};
    std::vector<WireRecord> sent;
    for (uint64_t left = any_in(1, 4); left > 0; --left) {
      const std::string line = "boot " + std::to_string(any_number()) + "\n";
      log += line;
      other += line;
      const std::string name = any_bytes();
      const uint64_t calls = any_number();
      sent.push_back(
          {wire.stream, sent.size(), "region", {{"name", name}, {"calls", std::to_string(calls)}}});
      harness_wire_open(&wire, "region");
      harness_wire_text(&wire, "name", name.c_str());
      harness_wire_number(&wire, "calls", calls);
      harness_wire_close(&wire);
    }
    std::vector<WireRecord> received;
    WireFilter filter([&](uint64_t, const WireLine& line) { received.push_back(line.record); });
    std::string passed;
    const size_t piece = any_in(1, 40);
    for (size_t start = 0; start < log.size(); start += piece) {
      passed += filter.feed(log.substr(start, piece));
    }
    passed += filter.finish();
    RC_ASSERT(passed == other);
    RC_ASSERT(std::ranges::equal(received, sent));
  });
}

Counter any_counter(const std::string& name) {
  if (any_in(0, 3) == 0) {
    Counter absent = unsupported(name, any_text(), any_text());
    absent.supported = any_in(0, 1) == 0;
    return absent;
  }
  Counter counter = counted(name, 0, static_cast<Source>(any_in(0, 3)));
  counter.value = std::ldexp(static_cast<double>(any_number(53)), -static_cast<int>(any_in(0, 9)));
  counter.bound = static_cast<Bound>(any_in(0, 3));
  counter.raw_value = any_number();
  counter.note = any_text();
  return counter;
}

std::vector<Counter> any_counters() {
  std::vector<Counter> counters;
  for (uint64_t left = any_in(0, 3); left > 0; --left) {
    counters.push_back(any_counter(any_text() + std::to_string(left)));
  }
  return counters;
}

/// `supported` is not stored: in a file, the reason tells why there is no value.
bool is_same_counter(const Counter& one, const Counter& other) {
  const auto parts = [](const Counter& each) {
    return std::tie(each.name, each.value, each.source, each.bound, each.raw_value, each.note,
                    each.reason, each.remedy, each.supported);
  };
  return parts(one) == parts(other);
}

TEST(RoundTripProperty, AResultKeepsEveryNumberAndText) {
  check_property(60, [] {
    harness::Run run{.label = any_text(), .command = {any_text(), ""}};
    run.exit_status = static_cast<int>(any_in(0, 255));
    run.counters = any_counters();
    run.regions.push_back({.name = any_text(), .calls = any_number(), .counters = any_counters()});
    run.functions.push_back(
        {.name = any_text(), .address = any_number(), .self = {{"instructions", any_number()}}});
    run.warnings = {any_text()};

    const harness::Run read = result_from_json(to_json(Result{{run}}), "saved").runs.at(0);
    RC_ASSERT(read.label == run.label);
    RC_ASSERT(read.command == run.command);
    RC_ASSERT(read.exit_status.value() == *run.exit_status);
    RC_ASSERT(read.warnings == run.warnings);
    RC_ASSERT(std::ranges::equal(read.counters, run.counters, is_same_counter));
    const Region& region = read.regions.at(0);
    RC_ASSERT(region.name == run.regions[0].name);
    RC_ASSERT(region.calls == run.regions[0].calls);
    RC_ASSERT(std::ranges::equal(region.counters, run.regions[0].counters, is_same_counter));
    const Function& function = read.functions.at(0);
    RC_ASSERT(function.name == run.functions[0].name);
    RC_ASSERT(function.address.value() == *run.functions[0].address);
    RC_ASSERT(std::ranges::equal(function.self, run.functions[0].self));
  });
}

}  // namespace
}  // namespace harness::test
