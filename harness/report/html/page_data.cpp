#include "harness/report/html/page_data.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/text.hpp"

namespace harness::html {

Data::Data(uint64_t count) : json_(std::to_string(count)) {
  constexpr uint64_t kFirstUnsafe = uint64_t{1} << 53U;
  if (count >= kFirstUnsafe) json_ = '"' + json_ + '"';
}

Data::Data(double number) : json_(std::isfinite(number) ? fmt::format("{}", number) : "null") {}

Data::Data(std::string_view text) : json_("\"") {
  bool is_first = true;
  for (const std::string_view piece : split(text, '\t')) {
    if (!std::exchange(is_first, false)) json_ += "\\t";
    for (const char letter : printable(piece)) {
      if (letter == '"' || letter == '\\') json_ += '\\';
      // Only "<" can end a script element or change how it is read.
      letter == '<' ? json_ += "\\u003c" : json_ += letter;
    }
  }
  json_ += '"';
}

Data Data::object(std::initializer_list<std::pair<std::string_view, Data>> members) {
  Data data;
  data.json_ = "{";
  for (const auto& [name, value] : members) {
    if (value.json_ == "null") continue;
    data.append(name);
    data.json_.append(":") += value.json_;
  }
  data.json_ += '}';
  return data;
}

}  // namespace harness::html
