#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// Makes the copy of a program or library that harness/trace/interposition.hpp describes.
namespace harness::instrument {

struct Interposed {
  /// As linked. On ARM the mode comes from the symbol there, or, with none, from the Thumb bit.
  uint64_t function = 0;
  uint64_t tag = 0;
};

/// A function that is left as it was.
struct Refusal {
  uint64_t function = 0;  ///< as it was asked for
  uint64_t tag = 0;
  std::string reason;  ///< a clause, such as "it is too short to hold a branch"
};

struct Interposition {
  std::string image;  ///< the new file
  std::vector<Refusal> refusals;
};

/// A wrapper passes on 8 words of arguments on the stack. It does not suit a function that returns
/// twice or looks at its return address. An exception unwinds through it, unless it comes from a
/// call among the function's displaced instructions.
///
/// An address that is named twice gets one wrapper, with the first tag. Throws Error for a file
/// that is no Linux program or shared library of a known target, or that is such a copy already.
Interposition interpose(const std::string& path, std::span<const Interposed> functions);

}  // namespace harness::instrument
