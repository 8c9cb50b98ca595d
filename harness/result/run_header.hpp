#pragma once

#include <map>
#include <string>
#include <string_view>

#include "harness/result/result.hpp"

/// What -x, -j and CSV say of a run beside its numbers, in one line that spreadsheets leave alone:
/// what was measured and by what, how the program ended, and how many rows there are.
namespace harness {

inline constexpr std::string_view kRunHeaderTag = "harness-run ";

class RunHeader {
 public:
  RunHeader(const Run& run, size_t rows);

  /// From a line that has kRunHeaderTag, up to the end of its cell.
  explicit RunHeader(std::string_view line);

  /// For what only one format needs. An empty value is left out.
  void set(const std::string& key, const std::string& value);
  [[nodiscard]] std::string get(const std::string& key) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] size_t rows() const;

  /// Completes a run that has the numbers of `rows_read` rows. It is incomplete if there should
  /// have been more, or if the header is itself cut short.
  void apply(size_t rows_read, Run& run) const;

 private:
  void set_facts(const std::string& section, const Facts& facts);
  [[nodiscard]] Facts facts(const std::string& section) const;

  std::map<std::string, std::string> fields_;
};

}  // namespace harness
