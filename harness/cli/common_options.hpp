#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/measure/backends.hpp"

/// The options that several commands have, so that each is read and described in one way.
namespace harness::cli {

Option no_progress_option(bool& progress);
Option timeout_option(std::optional<Duration>& timeout);
Option env_option(std::vector<std::string>& variables);
Option stop_at_option(std::string& place);
Option cache_option(std::optional<Caches>& caches);
Option core_option(std::string& core);
Option vector_bits_option(unsigned& bits);
Option sysroot_option(std::string& folder);
Option machine_option(std::string& machine);
Option ram_option(uint64_t& bytes);

/// --function, where it chooses what is counted.
Option counted_function_option(std::string& function);

/// An empty `help` lists the backends. If any capabilities are `wanted`, only backends with one of
/// them are offered. "auto" leaves `backend` empty.
Option backend_option(std::string& backend, std::string help = "",
                      const std::vector<Capability>& wanted = {});

/// The values of --backend, "auto" first.
Candidates backend_names();
Candidates event_names();
Candidates target_names();
Candidates cpu_names();

}  // namespace harness::cli
