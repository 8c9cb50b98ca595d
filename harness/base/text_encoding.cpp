#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"

namespace harness {
namespace {

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), encoding).toUTF8String(text);
  return text;
}

/// The encoding that a byte-order mark names, or the UTF-16 that ICU finds without one; else null.
/// ICU's guesses among 8-bit encodings rest on the statistics of prose, and are of no use here.
const char* wide_encoding_of(std::string_view bytes) {
  constexpr int32_t kSure = 50;  // which takes four Latin characters
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked = ucnv_detectUnicodeSignature(
      bytes.data(), static_cast<int32_t>(bytes.size()), nullptr, &status);
  if (marked != nullptr && starts_with_any(marked, {"UTF-16", "UTF-32"})) return marked;
  // ICU looks at only a few characters, and a file may start with a title or a board's noise.
  const std::string_view middle = bytes.substr(bytes.size() / 64 * 32, 32);
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), middle.data(), static_cast<int32_t>(middle.size()), &status);
  const UCharsetMatch* const match = ucsdet_detect(detector.getAlias(), &status);
  const bool is_sure = match != nullptr && ucsdet_getConfidence(match, &status) >= kSure;
  const char* const found = is_sure ? ucsdet_getName(match, &status) : "";
  return std::string_view(found).starts_with("UTF-16") ? found : nullptr;
}

/// A program's own output, or another editor, may have added such lines to a file in UTF-8.
std::string with_windows_lines_converted(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1);
    text += is_utf8(line) ? line : to_utf8(line, "windows-1252");
    bytes.remove_prefix(line.size());
  }
  return text;
}

/// Files that were joined have a mark at the start of each.
void drop_marks_and_returns(std::string& text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  if (!contains(text, "\r") && !contains(text, kMark)) return;
  size_t kept = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    if ((kept == 0 || text[kept - 1] == '\n') && text.compare(index, kMark.size(), kMark) == 0) {
      index += kMark.size() - 1;
    } else if (text[index] != '\r' || text[index + 1] != '\n') {
      text[kept++] = text[index] == '\r' ? '\n' : text[index];
    }
  }
  text.resize(kept);
}

}  // namespace

std::string plain_text(std::string bytes) {
  if (const char* const encoding = wide_encoding_of(bytes)) bytes = to_utf8(bytes, encoding);
  drop_marks_and_returns(bytes);
  if (!is_utf8(bytes)) bytes = with_windows_lines_converted(bytes);
  return bytes;
}

}  // namespace harness
