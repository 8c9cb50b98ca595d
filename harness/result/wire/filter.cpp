#include "harness/result/wire/filter.hpp"

#include <utility>

#include "harness/base/text.hpp"

namespace harness {
namespace {

/// Begins a log in which each line is a number, a space and a record.
constexpr std::string_view kNumbered = "# wire records, by line\n";
constexpr size_t kLongestRecord = 1 << 20;

/// Whether `text`, which was the beginning of a record without its last byte, still is one.
bool still_begins_record(std::string_view text) {
  const char last = text.back();
  if (text.size() <= kWireTag.size()) return last == kWireTag[text.size() - 1];
  if (text.find(' ') != std::string_view::npos) return true;
  return last >= '0' && last <= '9';
}

bool ends_in_checksum(std::string_view text) {
  constexpr size_t kSize = kWireChecksumDigits + 2;
  return text.size() > kSize && text.substr(text.size() - kSize).starts_with(" *");
}

}  // namespace

std::string WireFilter::feed(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    take(byte, text);
    if (byte == '\n') ++line_feeds_;
    if (byte == '\r') ++returns_;
  }
  return text;
}

std::string WireFilter::finish() {
  std::string text;
  close(text);
  if (std::exchange(holds_empty_line_, false)) text += '\n';
  return text;
}

void WireFilter::take(char byte, std::string& text) {
  if (after_record_) {
    after_record_ = byte == '\r' || byte == '\0';
    if (after_record_ || byte == '\n') return;
  }
  // A record has none of these inside it.
  if (byte == '@' || byte == '\n' || byte == '\r') close(text);
  if (held_.empty() && byte != '@') return pass({&byte, 1}, text);

  held_ += byte;
  if (!skips(byte)) {
    record_ += byte;
    if (!still_begins_record(record_) || ends_in_checksum(record_)) close(text);
  }
  if (held_.size() > kLongestRecord) close(text);
}

void WireFilter::pass(std::string_view other, std::string& text) {
  if (holds_empty_line_) text += '\n';
  holds_empty_line_ = other == "\n" && at_line_start_;
  if (!holds_empty_line_) text += other;
  at_line_start_ = other.ends_with('\n');
}

/// Passes over what terminals put into text: escape codes (ECMA-48), XON and XOFF, and zero bytes,
/// without which a record in UTF-16 is ASCII.
bool WireFilter::skips(char byte) {
  if (byte == '\0' || byte == '\x11' || byte == '\x13') return true;
  if (byte == '\x1b') {
    escape_ = Escape::Begun;
  } else if (escape_ == Escape::Begun) {
    if (byte >= '0') escape_ = Escape::None;
    if (byte == '[') escape_ = Escape::Control;
    if (byte == ']') escape_ = Escape::Command;
  } else if (escape_ == Escape::None) {
    return false;
  } else if (escape_ == Escape::Control ? byte > '?' : byte == '\a') {
    escape_ = Escape::None;
  }
  return true;
}

void WireFilter::close(std::string& text) {
  if (held_.empty()) return;
  const std::string held = std::exchange(held_, {});
  const std::string record = std::exchange(record_, {});
  escape_ = Escape::None;
  WireLine line = parse_wire_line(record);
  after_record_ = line.kind == WireLine::Kind::Record;
  if (after_record_) {
    holds_empty_line_ = false;
  } else {
    pass(held, text);
  }
  if (line.kind == WireLine::Kind::Other) return;

  // Lines are numbered as by grep -n, unless carriage returns alone have ended them so far.
  const uint64_t number = 1 + (line_feeds_ != 0 ? line_feeds_ : returns_);
  if (sink_) return sink_(number, std::move(line));
  if (log_.empty()) log_ = kNumbered;
  log_ += std::to_string(number) + ' ' + record + '\n';
}

void for_each_record(std::string_view log, const WireFilter::Sink& sink) {
  if (!log.starts_with(kNumbered)) {
    WireFilter filter(sink);
    filter.feed(log);
    filter.finish();
    return;
  }
  for (const std::string_view line : split(log.substr(kNumbered.size()), '\n')) {
    const size_t space = line.find(' ');
    if (const auto number = parse_number<uint64_t>(line.substr(0, space))) {
      sink(*number, parse_wire_line(line.substr(space + 1)));
    }
  }
}

}  // namespace harness
