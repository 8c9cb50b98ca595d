#pragma once

#include <climits>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/supervisor.hpp"

/// Readers for the values of options. Each throws Error, naming `option`, for a bad value.
namespace harness::cli {

/// `wanted` follows "give".
[[noreturn]] void reject_value(const std::string& option, const std::string& text,
                               const std::string& wanted);

int parse_count(const std::string& option, const std::string& text, int least, int most = INT_MAX);

/// A positive number with the unit ms, s, m or h, or with none: then it is in `bare_unit`.
Duration parse_duration(const std::string& option, const std::string& text, Duration bare_unit);

/// A size above 0, with or without the unit K, M or G.
uint64_t parse_bytes(const std::string& option, const std::string& text);

std::vector<int> parse_cpus(const std::string& option, const std::string& text);

/// A file to write; "-" is standard output.
std::string parse_output(const std::string& option, const std::string& text);

std::string parse_text(const std::string& option, const std::string& text);

}  // namespace harness::cli
