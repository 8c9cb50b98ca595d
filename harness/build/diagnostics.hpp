#pragma once

#include <string>
#include <string_view>

/// The reading of compilers' and linkers' messages.
namespace harness::build {

/// The first line of a compiler's messages that reports an error, without its place. It is the same
/// for the same mistake on every target.
std::string gist_of(std::string_view messages);

/// The first few errors of a failed step, with the lines that explain them, and how many lines are
/// left out.
std::string first_errors(std::string_view messages);

}  // namespace harness::build
