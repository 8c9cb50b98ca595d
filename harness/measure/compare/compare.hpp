#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/measure/compare/request.hpp"
#include "harness/measure/compare/schedule.hpp"

namespace harness::measure {

struct Compared {
  /// What a compiler or a failing program said, and the label of the first run that it was said of.
  struct Message {
    std::string label;
    std::string text;
  };

  Result result;
  /// For each run, the file that it was read from, its revision if there are several, or else "".
  Words origins;
  std::string baseline;  ///< the origin that is the baseline unless the user names one; may be ""
  std::vector<Message> messages;  ///< each distinct one once

  /// Set if a signal cut the comparison short. The caller throws it once the result is saved.
  std::optional<Interrupted> interrupt;
};

/// Builds and runs the inputs, which are from read_inputs. A run that fails keeps its place, with
/// its error as a warning. Throws Error for a request that cannot be met at all, and Interrupted if
/// a signal comes before anything is measured.
Compared compare(const CompareRequest& request, const std::vector<Input>& inputs,
                 const OnStatus& on_status = {});

}  // namespace harness::measure
