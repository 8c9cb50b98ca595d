#include "backends/perf_event/terms.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr std::array<std::string_view, 3> kFields = {"config", "config1", "config2"};

/// perf's terms for naming and for sampling, which do not change what is counted.
constexpr std::array<std::string_view, 4> kIgnored = {"name", "period", "freq", "metric-id"};

std::optional<size_t> field_named(std::string_view name) {
  const auto index = static_cast<size_t>(std::ranges::find(kFields, name) - kFields.begin());
  return index < kFields.size() ? std::optional(index) : std::nullopt;
}

class Encoder {
 public:
  Encoder(Sysfs& sysfs, const Pmu& pmu, std::string_view terms)
      : sysfs_(sysfs), pmu_(pmu), terms_(terms), encoded_{.code = {.type = pmu.type}} {}

  EncodedTerms encode() {
    // A named event comes first, so that the terms beside it override its own.
    std::vector<std::string_view> plain;
    bool named = false;
    for (const std::string_view piece : split(terms_, ',')) {
      const std::string_view term = trim(piece);
      const std::string_view name = term.starts_with("event=") ? term.substr(6) : term;
      if (!apply_event(name) && !apply_event(lower_case(name))) {
        plain.push_back(term);
      } else if (std::exchange(named, true)) {
        fail("names two events", "give each its own pair of slashes");
      }
    }
    for (const std::string_view term : plain) apply_term(term);
    if (!wanted_.empty()) {
      fail("needs a value for " + quote(wanted_.front()), "add " + wanted_.front() + "=NUMBER");
    }
    return encoded_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw Error("the event " + quote(pmu_.name + "/" + std::string(terms_) + "/") + " " + cause,
                remedy);
  }

  bool apply_event(std::string_view name) {
    const std::optional<std::string> terms = sysfs_.event(pmu_, name);
    if (!terms) return false;
    for (const std::string_view term : split(*terms, ',')) {
      if (term.ends_with("=?")) {
        wanted_.emplace_back(term.substr(0, term.size() - 2));
      } else {
        apply_term(trim(term));
      }
    }
    encoded_.unit = sysfs_.event(pmu_, name, ".unit").value_or("");
    if (const auto scale = sysfs_.event(pmu_, name, ".scale")) {
      std::from_chars(scale->data(), scale->data() + scale->size(), encoded_.scale);
    }
    return true;
  }

  void apply_term(std::string_view term) {
    if (term.empty()) fail("has an empty term", "write it like 'cpu/event=0x3c,umask=0/'");
    const size_t equals = term.find('=');
    const std::string_view name = trim(term.substr(0, equals));
    if (is_among(name, kIgnored)) return;
    const std::string_view text = equals == std::string_view::npos ? "1" : term.substr(equals + 1);
    std::erase(wanted_, name);
    if (const auto field = field_named(name)) {
      encoded_.code.config[*field] = value_of(name, trim(text));
    } else if (const auto format = sysfs_.format(pmu_, name)) {
      deposit(name, *format, value_of(name, trim(text)));
    } else if (const auto raw = parse_raw_code(term)) {
      encoded_.code.config[0] = *raw;
    } else {
      fail_unknown(name);
    }
  }

  [[nodiscard]] uint64_t value_of(std::string_view name, std::string_view text) const {
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    const auto value = parse_number<uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
    if (!value) {
      fail("gives " + quote(name) + " the value " + quote(text),
           "write a 64-bit number, in decimal or with 0x");
    }
    return *value;
  }

  /// Spreads `value` over the format's bits, lowest first.
  void deposit(std::string_view name, std::string_view format, uint64_t value) {
    const size_t colon = format.find(':');
    const auto field = field_named(format.substr(0, colon));
    // Bits are listed in the same notation as CPUs.
    const auto bits = parse_cpu_list(format.substr(colon + 1));
    if (!field || !bits || bits->back() > 63) {
      fail("uses " + quote(name) + ", whose format " + quote(format) + " is not supported",
           "leave that term out");
    }
    uint64_t& config = encoded_.code.config[*field];
    for (const int bit : *bits) {
      config = (config & ~(uint64_t{1} << bit)) | (value & 1U) << bit;
      value >>= 1U;
    }
    if (value != 0) {
      fail("has too large a value for " + quote(name),
           "the maximum is " + std::to_string((uint64_t{1} << bits->size()) - 1));
    }
  }

  [[noreturn]] void fail_unknown(std::string_view name) const {
    const std::vector<std::string> terms = sysfs_.term_names(pmu_);
    std::vector<std::string> known = sysfs_.event_names(pmu_);
    known.insert(known.end(), terms.begin(), terms.end());
    std::string remedy = did_you_mean(near_names(name, known));
    if (remedy.empty()) {
      remedy = "'harness list' shows the events of " + pmu_.name + ", and its terms are " +
               (terms.empty() ? "config, config1, config2" : join(terms, ", "));
    }
    fail("has the unknown event or term " + quote(name), remedy);
  }

  Sysfs& sysfs_;
  const Pmu& pmu_;
  std::string_view terms_;
  EncodedTerms encoded_;
  std::vector<std::string> wanted_;  // terms that a named event leaves to the user
};

}  // namespace

EncodedTerms encode_terms(Sysfs& sysfs, const Pmu& pmu, std::string_view terms) {
  return Encoder(sysfs, pmu, terms).encode();
}

std::optional<uint64_t> parse_raw_code(std::string_view text) {
  if (!text.starts_with('r')) return std::nullopt;
  return parse_number<uint64_t>(text.substr(text.starts_with("r0x") ? 3 : 1), 16);
}

}  // namespace harness::perf_event
