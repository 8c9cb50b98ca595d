#pragma once

#include <string>

#include "harness/result/result.hpp"

/// Whether a run was given the work of its baseline, as far as its command tells.
namespace harness {

struct OtherWork {
  std::string how;  ///< a sentence whose subject is the run; empty if it may have done the same
  std::string remedy = "give both the same";
  bool is_only_less = false;  ///< a number is smaller, which leaves costs per item comparable
};

OtherWork other_work(const Run& baseline, const Run& run);

/// The command without its program.
std::string arguments_of(const Run& run);

}  // namespace harness
