#pragma once

#include <string>
#include <string_view>

namespace harness {

/// Why a probe could not count, in full. Firmware sends only a word for it, to save flash.
struct ProbeCause {
  std::string reason;
  std::string remedy;
};

/// The cause that `cause=WORD` stands for. An unknown word is its own reason, with no remedy.
ProbeCause probe_cause(std::string_view word);

}  // namespace harness
