#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/base/checksum.hpp"
#include "harness/result/result.hpp"

/// What a program prints shows whether its runs did the same work.
namespace harness::measure {

/// What a program printed in some runs, one after the other, in bounded space.
class OutputDigest {
 public:
  explicit OutputDigest(int runs = 1) : runs_(static_cast<uint64_t>(runs)) {}

  void add(std::string_view bytes);

  /// Run::output of one run. If the runs differ, it has only the fact "varies"; if they printed
  /// too much to tell, none.
  [[nodiscard]] Facts facts() const;

 private:
  uint64_t runs_;
  uint64_t size_ = 0;
  Checksum checksum_;
  std::string start_;
};

/// Holds the output of the counted run against that of the run which followed its memory and that
/// of the timed runs. Either may be empty, for no such run.
void compare_outputs(const Facts& memory, const Facts& timed, Run& run);

}  // namespace harness::measure
