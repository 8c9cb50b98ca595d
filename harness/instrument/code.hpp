#pragma once

#include "harness/binary/encoder/code.hpp"

namespace harness::instrument {

using encoder::Code;
using encoder::fits;
using encoder::kOutOfReach;
using encoder::slice;
using encoder::Unsafe;

}  // namespace harness::instrument
