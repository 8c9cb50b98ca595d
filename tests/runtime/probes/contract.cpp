#include "tests/runtime/probes/contract.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

namespace harness::test {
namespace {

constexpr double kUnits = 1000;
constexpr double kCalls = 5;

struct Region {
  const char* name;
  double units;
  double pairs;  ///< its own, and those inside it
  double entries = 1;
};

constexpr Region kRegions[] = {
    {"empty", 0, 1},        {"once", kUnits, 1},       {"twice", 2 * kUnits, 1},
    {"parent", kUnits, 2},  {"child", kUnits, 1},      {"grandparent", kUnits, 3},
    {"middle", kUnits, 2},  {"grandchild", kUnits, 1}, {"around-items", kUnits, 2},
    {"items", kUnits, 1},   {"direct", kUnits, 2, 2},  {"mutual", kUnits, 3, 2},
    {"between", kUnits, 2}, {"named", kUnits, 1},      {"around-named", 2 * kUnits, 3}};

void expect_region(const Printout& printout, const std::string& event, const Region& region,
                   const Noise& noise) {
  SCOPED_TRACE(region.name);
  const double margin = 4 + noise.per_pair * region.pairs;
  EXPECT_EQ(printout.number("region", region.name, "calls"), kCalls * region.entries);
  EXPECT_EQ(printout.number("region", region.name, "outermost"), kCalls);
  EXPECT_NEAR(printout.count(region.name, event, "min"), region.units, margin);
  if (noise.in_some_calls) return;
  EXPECT_NEAR(printout.count(region.name, event, "max"), region.units, margin);
  EXPECT_NEAR(printout.count(region.name, event, "total"), kCalls * region.units, kCalls * margin);
}

}  // namespace

Printout::Printout(std::string text) : whole_(std::move(text)) {
  std::istringstream lines(whole_);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Fields& fields = lines_.emplace_back();
    std::string word;
    if (line.starts_with("@harness1 ")) words >> word >> word >> word;
    words >> fields["type"];
    while (words >> word) {
      std::ranges::replace(word, '+', ' ');
      const size_t equals = word.find('=');
      if (equals != std::string::npos) fields[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }
}

std::string Printout::find(const Fields& wanted, const std::string& key) const {
  for (Fields line : lines_) {
    const auto matches = [&](const auto& field) { return line[field.first] == field.second; };
    if (!line.contains("started") && std::ranges::all_of(wanted, matches)) return line[key];
  }
  return "";
}

double Printout::to_number(const std::string& field) const {
  if (field.empty()) throw std::runtime_error("a number is missing from:\n" + whole_);
  return std::stod(field);
}

std::string Printout::text(const std::string& type, const std::string& name,
                           const std::string& key) const {
  return find({{"type", type}, {"name", name}}, key);
}

double Printout::number(const std::string& type, const std::string& name,
                        const std::string& key) const {
  return to_number(text(type, name, key));
}

double Printout::count(const std::string& region, const std::string& event,
                       const std::string& key) const {
  return to_number(find({{"type", "count"},
                         {"region", text("region", region, "id")},
                         {"event", text("event", event, "id")}},
                        key));
}

void expect_contract(const Printout& printout, const std::string& probe, const std::string& event,
                     const Noise& noise) {
  SCOPED_TRACE(event);
  EXPECT_EQ(printout.probe(), probe);
  ASSERT_EQ(printout.text("event", event, "source"), "measured") << printout.whole();
  for (const Region& region : kRegions) expect_region(printout, event, region, noise);
  EXPECT_EQ(printout.number("region", "items", "items"), 7 * kCalls);
  if (noise.per_pair != 0) return;

  const auto least = [&](const char* region) { return printout.count(region, event, "min"); };
  EXPECT_EQ(least("empty"), 0);
  EXPECT_EQ(least("twice") - least("once"), kUnits);
  EXPECT_EQ(least("named"), least("once"));
  // Too much taken out of the empty region would be hidden, as no count goes below 0.
  EXPECT_GE(least("once"), kUnits);
}

void expect_cheap_pair(const Printout& printout, const std::string& probe) {
  EXPECT_EQ(printout.probe(), probe);
  EXPECT_LE(printout.number("cost", "pair", "user"), 120);
  EXPECT_GT(printout.number("cost", "pair", "user"), 20);
  EXPECT_EQ(printout.number("cost", "pair", "kernel"), 0);
  EXPECT_EQ(printout.number("cost", "pair", "heap"), 0);
}

}  // namespace harness::test
