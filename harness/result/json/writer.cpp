#include "harness/result/json/writer.hpp"

#include <fmt/format.h>

#include "harness/base/text.hpp"

namespace harness {

std::string one_line(const Json& json) {
  std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  for (size_t at = text.find('\xc2'); at != std::string::npos; at = text.find('\xc2', at + 1)) {
    if (!starts_with_c1(std::string_view(text).substr(at))) continue;
    text.replace(at, 2, fmt::format("\\u{:04x}", static_cast<uint8_t>(text[at + 1])));
  }
  return text;
}

// JSON has no binary values, so one cannot be taken for anything else.
Json JsonWriter::list(size_t count, std::function<Json(size_t)> element) {
  if (count == 0) return Json::array();
  lists_.push_back({count, std::move(element)});
  return Json::binary({}, lists_.size() - 1);
}

std::string JsonWriter::text_of(const Json& document) const {
  // Room that is never written costs nothing, and growing would hold the text twice.
  constexpr size_t kAmpleLine = 512;
  size_t lines = 0;
  for (const List& each : lists_) lines += each.count;
  std::string text;
  text.reserve(lines * kAmpleLine);
  write(document, "\n", text);
  text += '\n';
  return text;
}

// NOLINTNEXTLINE(misc-no-recursion)
void JsonWriter::write(const Json& json, const std::string& margin, std::string& text) const {
  if (!json.is_binary() && (!json.is_structured() || json.empty())) {
    text += one_line(json);
    return;
  }
  const std::string inner = margin + "  ";
  text += json.is_object() ? '{' : '[';
  if (json.is_binary()) {
    const List& deferred = lists_.at(static_cast<size_t>(json.get_binary().subtype()));
    for (size_t index = 0; index < deferred.count; ++index) {
      text.append(index > 0 ? "," : "").append(inner).append(one_line(deferred.element(index)));
    }
  } else {
    for (auto member = json.begin(); member != json.end(); ++member) {
      text.append(member != json.begin() ? "," : "").append(inner);
      if (json.is_object()) text.append(one_line(member.key())).append(": ");
      write(*member, inner, text);
    }
  }
  text.append(margin) += json.is_object() ? '}' : ']';
}

}  // namespace harness
