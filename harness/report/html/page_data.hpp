#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace harness::html {

/// A value for the page's script: JSON that is safe inside a script element, whatever its text.
/// A count above 2^53 is written as a string, which BigInt() reads as it does a number.
class Data {
 public:
  // NOLINTBEGIN(*-explicit-constructor,*-explicit-conversions): values are written in braces
  Data() : json_("null") {}
  Data(bool flag) : json_(flag ? "true" : "false") {}
  Data(uint32_t count) : json_(std::to_string(count)) {}
  Data(uint64_t count);
  Data(double number);

  /// Control characters and invalid UTF-8 are spelled as \xNN; tabs stay.
  Data(std::string_view text);
  Data(const std::string& text) : Data(std::string_view(text)) {}
  Data(const char* text) : Data(std::string_view(text)) {}

  template <typename Value>
  Data(const std::optional<Value>& value) : Data(value ? Data(*value) : Data()) {}
  template <typename Value>
  Data(const std::vector<Value>& values) : Data(list(values, std::identity())) {}
  // NOLINTEND(*-explicit-constructor,*-explicit-conversions)

  /// Members that are null are left out.
  static Data object(std::initializer_list<std::pair<std::string_view, Data>> members);
  static Data row(std::initializer_list<Data> cells) { return list(cells, std::identity()); }

  template <typename Range, typename Convert>
  static Data list(const Range& range, Convert convert) {
    Data data;
    data.json_ = "[";
    for (const auto& each : range) data.append(std::invoke(convert, each));
    data.json_ += ']';
    return data;
  }

  [[nodiscard]] const std::string& json() const { return json_; }

 private:
  void append(const Data& element) { json_.append(json_.size() > 1 ? "," : "") += element.json_; }

  std::string json_;
};

}  // namespace harness::html
