#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "harness/analysis/compare/quantities.hpp"

namespace harness {

/// QUANTITY[/PER][@SCOPE]=AMOUNT, as docs/reference/limits.md describes it.
struct Limit {
  enum class Kind {
    Relative,  ///< on the change from the baseline, in per cent
    Absolute,  ///< on the change from the baseline
    Fixed,     ///< on the value itself
  };
  std::string text;  ///< as it was typed
  std::string quantity;
  std::optional<Per> per;  ///< absent if the gate is to choose
  std::optional<std::string> scope;
  std::set<std::string> functions;  ///< those that `scope` stands for, if it has been looked up
  bool accepts_model = false;       ///< the quantity was written modelled-NAME
  bool accepts_mark = false;        ///< painted-NAME: a stack's mark is judged, not what it bounds
  bool accepts_bound = false;       ///< counted-NAME: the same for any bound
  bool is_floor = false;
  Kind kind = Kind::Fixed;
  double amount = 0;
  int thousands = 0;  ///< 1 for K, 2 for M and 3 for G: of 1,024 each for bytes
  std::string unit;   ///< "ns" or "bytes" if the amount has one
};

/// Throws Error for bad syntax.
Limit parse_limit(std::string_view text);

/// The limit as it would be typed with that `per`.
std::string text_with(const Limit& limit, Per per);

/// Noise means that the samples vary too much to judge their mean. Only Held passes.
enum class Ruling { Held, Noise, Broke, Undecided };

struct Judgement {
  Ruling ruling = Ruling::Undecided;
  std::optional<double> allowed;  ///< the maximum, or for a floor the minimum
  std::string reason;             ///< why it is undecided, or noise
  bool wants_repeats = false;     ///< more samples might change the ruling
};

/// Judges one value. `baseline` may be null only for a fixed limit, which does not use it.
/// `repeat` is the option that gives more samples.
Judgement judge(const Limit& limit, const Quantity* baseline, const Quantity& quantity,
                const std::string& repeat = "-r");

}  // namespace harness
