#pragma once

#include <string>
#include <string_view>

/// What compilers and linkers say.
namespace harness::build {

/// The first line of a compiler's messages that tells of a fault, from that word on. It is the same
/// for the same mistake on every target.
std::string gist_of(std::string_view messages);

/// The first few errors of a failed step, with the lines that explain them, and how many lines are
/// left out.
std::string first_errors(std::string_view messages);

}  // namespace harness::build
