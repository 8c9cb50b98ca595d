#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/result/json/file.hpp"

namespace harness {

/// Compact JSON that is safe on a terminal. Invalid UTF-8 becomes U+FFFD.
std::string one_line(const Json& json);

/// Writes a document whose long lists are never held as JSON values, which take ten times the room
/// of their text.
class JsonWriter {
 public:
  /// A stand-in for a list, to be put in the document. Its elements are made as they are written,
  /// each on one line.
  Json list(size_t count, std::function<Json(size_t)> element);

  /// Indented, and with invalid UTF-8 replaced.
  [[nodiscard]] std::string text_of(const Json& document) const;

 private:
  struct List {
    size_t count = 0;
    std::function<Json(size_t)> element;
  };

  void write(const Json& json, const std::string& margin, std::string& text) const;

  std::vector<List> lists_;
};

}  // namespace harness
