#pragma once

#include <string>
#include <string_view>

namespace harness {

/// Turns a debugger's dump in Intel HEX into its bytes, in the order of the file, and passes any
/// other input on as it is. The first line decides which it is.
class HexDecoder {
 public:
  std::string feed(std::string_view bytes);

  /// Ends a line or the input, and returns what was held back.
  std::string finish();

 private:
  enum class Format { Unknown, Hex, Other };

  Format format_ = Format::Unknown;
  std::string line_;
};

}  // namespace harness
