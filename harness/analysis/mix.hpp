#pragma once

#include "harness/analysis/decoded_code.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// The classes of the instructions that `flow` covers.
Mix mix_of(const EdgeProfile& flow, const DecodedCode& code);

}  // namespace harness
