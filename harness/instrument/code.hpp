#pragma once

#include "harness/isa/code_buffer.hpp"

namespace harness::instrument {

using encoder::Code;
using encoder::fits;
using encoder::kOutOfReach;
using encoder::slice;
using encoder::Unsafe;

}  // namespace harness::instrument
