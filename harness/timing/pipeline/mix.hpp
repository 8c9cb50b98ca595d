#pragma once

#include "harness/result/result.hpp"
#include "harness/timing/pipeline/decoded_code.hpp"

namespace harness::timing {

/// The classes of the instructions that `profile` covers.
Mix mix_of(const EdgeProfile& profile, const DecodedCode& code);

}  // namespace harness::timing
