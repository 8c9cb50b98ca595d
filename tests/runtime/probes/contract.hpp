// What every probe must give for the regions of contract.c.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace harness::test {

/// The lines that a test program printed, each a type and then KEY=VALUE fields.
class Printout {
 public:
  explicit Printout(std::string text);

  /// A field of the line with that type and name; empty if there is none.
  [[nodiscard]] std::string text(const std::string& type, const std::string& name,
                                 const std::string& key) const;
  /// These two throw if there is no such number.
  [[nodiscard]] double number(const std::string& type, const std::string& name,
                              const std::string& key) const;
  [[nodiscard]] double count(const std::string& region, const std::string& event,
                             const std::string& key) const;

  [[nodiscard]] std::string probe() const { return text("begin", "", "probe"); }
  [[nodiscard]] const std::string& whole() const { return whole_; }

 private:
  using Fields = std::map<std::string, std::string>;
  [[nodiscard]] std::string find(const Fields& wanted, const std::string& key) const;
  [[nodiscard]] double to_number(const std::string& field) const;

  std::string whole_;
  std::vector<Fields> lines_;
};

struct Noise {
  /// What each pair may add or lose, when its reads do not cost what they were calibrated at.
  double per_pair = 0;
  /// Some calls may count more, as at an interrupt on x86, so only the least is judged.
  bool in_some_calls = false;
};

void expect_contract(const Printout& printout, const std::string& probe, const std::string& event,
                     const Noise& noise = {});

/// For what pair.c printed: at most 120 instructions, none in the kernel, and no allocation.
void expect_cheap_pair(const Printout& printout, const std::string& probe);

}  // namespace harness::test
