#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/symbols/module.hpp"
#include "harness/instrument/probes/request.hpp"

namespace harness::instrument {

struct Selection {
  struct Chosen {
    size_t function = 0;  ///< in Code::functions()
    bool is_user = false;
    bool reports = false;  ///< as it returns
  };
  std::vector<Chosen> functions;
  std::vector<std::string> imports;  ///< of shared libraries, whose calls are to be timed
};

/// Throws Error for a pattern that matches nothing, and if nothing is chosen.
Selection select_functions(const Module& module, const std::string& path, const Request& request);

/// The symbol that a call leads to, through any stub; empty if that is not known.
std::string_view callee_of(const code::Call& call, const code::Code& code);

}  // namespace harness::instrument
