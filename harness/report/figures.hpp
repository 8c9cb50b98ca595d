#pragma once

#include <string>

#include "harness/analysis/compare/change.hpp"
#include "harness/report/table.hpp"
#include "harness/result/result.hpp"

/// Numbers and names as people read them.
namespace harness {

enum class Charset { Ascii, Unicode };

/// A count in full, a time in three digits with its unit, and a fraction with decimals.
std::string amount_text(double value, const Quantity& quantity, Charset charset);

/// The sign before a value that is only a bound; empty for none.
std::string bound_sign(Bound bound, Charset charset);

/// With commas, and with at most that many decimals: "1,200.25" or "33".
std::string decimal_text(double value, int decimals);

/// How many decimals show two digits of a difference; at least 2.
int decimals_for(double difference);

/// The quantity's value, after the sign of its bound. It has a value.
std::string value_text(const Quantity& quantity, Charset charset);

/// "±2.1%" for the 95% confidence interval; empty if there is none, or the value is exact.
std::string interval_text(const Quantity& quantity, Charset charset);

/// "0.25×", or "+0.30%" where that would round to 1; "=" only for equal values.
std::string ratio_text(const Quantity& baseline, const Quantity& quantity, const Change& change,
                       Charset charset);

/// "+1.25%", with as many decimals as it takes to differ from 0.
std::string growth_text(double ratio);

/// "+1,200", "-3" or "0", in the style of a loss, a gain or neither.
Cell change_cell(uint64_t before, uint64_t after);

/// "37%"; "<1%" and ">99%" for a part that is not none or all.
std::string share_text(double part, double whole);

/// Rounded and with commas; with an exponent if it is beyond 64 bits.
std::string whole_text(double value);

/// A number for a program to read: whole if it is, and never with an exponent.
std::string plain_number(double value);

/// Why the counter has no value, and then the remedy if there is one.
std::string unavailable_text(const Counter& counter);

/// "main.c:12", or the name of the module if the source file is not known.
std::string place_of(const std::string& module, const std::string& file, uint32_t line);

/// The value of a parameter; "64K" for 65536.
std::string parameter_text(const std::string& value);

/// A footnote's number, from 1.
std::string mark_text(size_t number, Charset charset);

/// A C++ name that would not fit a table, with "..." for what is deepest in its brackets.
std::string brief_name(const std::string& name);

/// "per item", "per call", or "per iteration" for a benchmark; empty for a total.
std::string per_text(Per per, const Run& run);

/// Whether the run's regions are shown as the rows of one table, rather than in a block each.
bool lists_regions(const Run& run);

/// The CPU of the run's machine; empty if it is not known. Firmware sends only its MIDR or CPUID,
/// which for one of Arm's own cores becomes "Cortex-A9 r3p0 (0x413fc090)".
std::string cpu_name(const Run& run);

}  // namespace harness
