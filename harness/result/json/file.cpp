#include "harness/result/json/file.hpp"

#include <algorithm>
#include <iterator>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr size_t kDeepest = 64;
constexpr size_t kMaxKeys = 100'000;
constexpr size_t kMaxValues = 100'000'000;
constexpr size_t kLongestString = size_t{16} << 20U;

/// Elements of a list from this one on may be left as text.
constexpr size_t kFirstDeferred = 16;

/// Hands the parser a text, and lets its owner see how far that has come.
struct TextIterator {
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;
  // NOLINTEND(readability-identifier-naming)

  const char** position;

  char operator*() const { return **position; }
  TextIterator& operator++() {
    ++*position;
    return *this;
  }
  bool operator==(const TextIterator& other) const { return *position == *other.position; }
};

/// Builds the tree of a text, within the limits. The library's own builder searches an object for
/// each new key, and copies all its members whenever it grows.
class TreeBuilder final : public Json::json_sax_t {
 public:
  struct Options {
    bool allows_twins = false;
    bool defers = false;   ///< the later lists and objects in a list
    bool is_whole = true;  ///< nothing follows the value in the text
  };

  TreeBuilder(std::string_view text, Options options)
      : text_(text), options_(options), position_(text.data()) {}

  Json build(const std::string& path, const std::string& remedy) && {
    const char* end = text_.data() + text_.size();
    if (!Json::sax_parse(TextIterator{&position_}, TextIterator{&end}, this,
                         Json::input_format_t::json, options_.is_whole, true)) {
      throw Error(quote(path) + " " + problem_, remedy);
    }
    return std::move(document_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override {
    return fits(value) && (skipped_depth_ != 0 ? add(nullptr) : add(value));
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }

  bool key(string_t& name) override {
    if (skipped_depth_ != 0) return true;
    std::vector<std::string>& keys = open_.back().keys;
    if (keys.size() == kMaxKeys) {
      return fail("has an object of more than " + plural(kMaxKeys, "key"));
    }
    keys.push_back(name);
    return fits(name);
  }

  bool end_object() override {
    if (skipped_depth_ != 0) return close_skipped();
    Members members = close();
    std::vector<std::string_view> sorted(members.keys.begin(), members.keys.end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted);
        twice != sorted.end() && !options_.allows_twins)
      return fail("has the key " + quote(*twice) + " twice");
    Json json = Json::object();
    auto& object = json.get_ref<Json::object_t&>();
    object.reserve(members.keys.size());
    for (size_t index = 0; index < members.keys.size(); ++index) {
      object.emplace_back(std::move(members.keys[index]), std::move(members.values[index]));
    }
    return add(std::move(json));
  }

  bool end_array() override { return skipped_depth_ != 0 ? close_skipped() : add(close().values); }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    const std::string_view before = text_.substr(0, position - 1);
    const auto line = 1 + std::ranges::count(before, '\n');
    return fail(trim(text_).empty()       ? "is empty"
                : position > text_.size() ? "is cut short"
                                          : "is not JSON at line " + std::to_string(line));
  }

 private:
  struct Members {
    std::vector<std::string> keys;  // none in a list
    Json::array_t values;
  };

  bool fail(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }
  bool fits(const std::string& text) {
    return text.size() <= kLongestString || fail("has a string longer than 16 MiB");
  }
  bool open() {
    if (skipped_depth_ != 0) {
      ++skipped_depth_;
    } else if (options_.defers && !open_.empty() && open_.back().keys.empty() &&
               open_.back().values.size() >= kFirstDeferred) {
      skipped_depth_ = 1;
      skipped_from_ = static_cast<size_t>(position_ - text_.data()) - 1;
    } else {
      open_.emplace_back();
    }
    return open_.size() + skipped_depth_ <= kDeepest || fail("is nested more than 64 deep");
  }
  // JSON has no binary values, so one cannot be taken for anything else.
  bool close_skipped() {
    return --skipped_depth_ != 0 ? add(nullptr) : add(Json::binary({}, skipped_from_));
  }
  Members close() {
    Members members = std::move(open_.back());
    open_.pop_back();
    return members;
  }
  bool add(Json value) {
    if (++values_ > kMaxValues) return fail("has more than " + plural(kMaxValues, "value"));
    if (skipped_depth_ != 0) return true;
    (open_.empty() ? document_ : open_.back().values.emplace_back()) = std::move(value);
    return true;
  }

  std::string_view text_;
  Options options_;
  const char* position_;
  Json document_;
  size_t skipped_depth_ = 0;  // in an element that is deferred
  size_t skipped_from_ = 0;
  std::string problem_;
  std::vector<Members> open_;
  size_t values_ = 0;
};

// The library takes a zero byte for the end, and would pass over all that follows it.
void refuse_zeros(std::string_view text, const std::string& path, const std::string& remedy) {
  if (const size_t zero = text.find('\0');
      text.find_first_not_of('\0', zero) != std::string::npos) {
    const auto line = 1 + std::ranges::count(text.substr(0, zero), '\n');
    throw Error(quote(path) + " has a zero byte at line " + std::to_string(line), remedy);
  }
}

}  // namespace

Json parse_json(std::string_view text, const std::string& path, const std::string& remedy,
                bool allows_twins) {
  refuse_zeros(text, path, remedy);
  return TreeBuilder(text, {.allows_twins = allows_twins}).build(path, remedy);
}

Json parse_outline(std::string_view text, const std::string& path, const std::string& remedy) {
  refuse_zeros(text, path, remedy);
  return TreeBuilder(text, {.defers = true}).build(path, remedy);
}

Json parse_deferred(const Json& element, std::string_view text, const std::string& path,
                    const std::string& remedy) {
  text.remove_prefix(static_cast<size_t>(element.get_binary().subtype()));
  return TreeBuilder(text, {.is_whole = false}).build(path, remedy);
}

void check_format(const Json& document, std::string_view format, int version,
                  const std::string& path) {
  const auto refuse_format = [&] {
    throw Error(quote(path) + " is not in the format " + std::string(format), "name another file");
  };
  if (!document.is_object()) refuse_format();
  Json found = version;
  for (const auto& [key, value] : document.get_ref<const Json::object_t&>()) {
    if (lower_case(key) == "format" && value != format) refuse_format();
    if (lower_case(key) == "version") found = value;
  }
  if (!found.is_number() || found < 0) {
    throw Error(quote(path) + " has a version that is no number", "correct it");
  }
  if (found > version) {
    throw Error(quote(path) + " is in version " + found.dump() + " of " + std::string(format) +
                    ", and this harness reads version " + std::to_string(version),
                "use a newer harness");
  }
}

}  // namespace harness
