#pragma once

#include "harness/isa/bits.hpp"
#include "harness/isa/code_buffer.hpp"

namespace harness::instrument {

using isa::CodeBuffer;
using isa::field;
using isa::fits;
using isa::kOutOfReach;
using isa::Unsafe;

}  // namespace harness::instrument
