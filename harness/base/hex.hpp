#pragma once

#include <string>
#include <string_view>

namespace harness {

/// Two hexadecimal digits for each byte, in lower case.
inline std::string hex_text(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    text += {kDigits[byte / 16U], kDigits[byte % 16U]};
  }
  return text;
}

}  // namespace harness
