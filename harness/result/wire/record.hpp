#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace harness {

inline constexpr unsigned kWireVersion = 1;
inline constexpr std::string_view kWireTag = "@harness";
inline constexpr size_t kWireChecksumDigits = 8;

/// One line of the wire format (docs/reference/formats.md).
struct WireRecord {
  uint64_t stream = 0;
  uint64_t sequence = 0;
  std::string type;
  std::map<std::string, std::string, std::less<>> fields;

  /// Empty if absent.
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::optional<uint64_t> number(std::string_view key) const;

  /// The exit status under `key`. One that no program can have counts as a failure.
  [[nodiscard]] std::optional<int> status(std::string_view key) const;

  bool operator==(const WireRecord&) const = default;
};

/// In a report of regions, a forked child puts digits in front of its process id, which has at most
/// seven.
inline constexpr uint64_t kFirstChildStream = 10'000'000;

/// What to say of a process that has announced a report and not sent it.
inline constexpr const char* kNoReport =
    "a process began to measure and made no report: it crashed, was killed, is still running, or "
    "ended by _exit() or exec";

struct WireLine {
  enum class Kind { Other, Record, Damaged, NewerVersion };
  Kind kind = Kind::Other;
  WireRecord record;
  unsigned version = 0;
};

/// Reads text that begins at the `@` of a record; WireFilter finds such text in a log.
WireLine parse_wire_line(std::string_view line);

/// Why a probe could not count, in full. Firmware sends only a word for it, to save flash.
struct ProbeCause {
  std::string reason;
  std::string remedy;
};

/// The cause that `cause=WORD` stands for. An unknown word is its own reason, with no remedy.
ProbeCause probe_cause(std::string_view word);

}  // namespace harness
