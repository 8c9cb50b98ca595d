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

/// The UTF-16 or UTF-32 that ICU finds, or null. Its guesses among 8-bit encodings rest on the
/// statistics of prose, which say nothing about tables and logs.
const char* wide_encoding_of(std::string_view bytes) {
  constexpr int32_t kOneStrayZero = 20;  // ICU's confidence in UTF-16 for a console's log with one
  const std::string_view start = bytes.substr(0, 256);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<int32_t>(start.size()), &status);
  const UCharsetMatch* const match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr || ucsdet_getConfidence(match, &status) <= kOneStrayZero) return nullptr;
  const std::string_view name = ucsdet_getName(match, &status);
  return name.starts_with("UTF-16") || name.starts_with("UTF-32") ? name.data() : nullptr;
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
