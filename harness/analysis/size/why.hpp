#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/why_graph.hpp"

/// Why the linker put something into a program, and at what cost.
namespace harness {

struct WhyLink {
  std::string object;
  std::string symbol;  ///< what the link before needs of it; empty for the first
  LinkCost own;
  LinkCost pulled;                ///< the members that it brought in, and those that they did
  std::optional<LinkCost> freed;  ///< it and all that nothing else refers to; known with --cref
};

struct WhyAnswer {
  std::string subject;
  std::optional<uint64_t> size;        ///< of a symbol
  std::string absence;                 ///< why it takes no room in the program, if it takes none
  std::vector<WhyLink> chain;          ///< from an object on the command line to the subject's
  std::vector<WhyLink> pulls;          ///< what the last link brought in itself, the largest first
  std::vector<std::string> referrers;  ///< all objects that refer to the subject; with --cref
};

/// `name` is a symbol, an object, a member or an archive. There is an answer for each that it
/// names, and for an archive one for each member that something outside it needs. Throws Error for
/// an unknown name, and for a map that does not say.
std::vector<WhyAnswer> explain(const std::string& name, const LinkMap& map,
                               const SizeDetail& detail);

}  // namespace harness
