#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/gbench/rows.hpp"
#include "harness/result/result.hpp"

namespace harness::gbench {

/// A counter of the file, and what holds for it in a row that says nothing else.
struct Column {
  std::string key;
  Counter usual;
};

/// The times of some rows, and those of their counters whose source and meaning are known. The file
/// does not say whether a counter is a total, a mean or a rate. Those of harness and of libpfm are
/// means over the iterations.
class Columns {
 public:
  /// Throws Error for a source that is none, and for too many counters.
  Columns(const Json& context, const Rows& rows, const std::string& path);

  [[nodiscard]] const std::vector<Column>& known() const { return columns_; }
  [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }

  /// Throws Error if so many benchmarks with these columns are beyond the limits.
  void check_size(size_t benchmarks) const;

  /// The mean of the rows' totals over `iterations`, with the source and the bound that they give.
  [[nodiscard]] Counter counter_of(const Column& column, const Rows& rows,
                                   uint64_t iterations) const;

  /// What makes a total over `iterations` of a row's figure.
  [[nodiscard]] double scale_of(const Json& row, const Column& column, uint64_t iterations) const;

 private:
  void add_times(bool is_of_engine);
  void add_column(const std::string& key, std::string name, Source source = Source::Unavailable);
  void find_columns(const Rows& rows);

  const std::string& path_;
  std::map<std::string, std::string> declared_;  // what the context says of each counter
  std::optional<Source> usual_;                  // if the program has harness/gbench.hpp
  std::vector<Column> columns_;
  std::vector<std::string> unknown_;
};

}  // namespace harness::gbench
