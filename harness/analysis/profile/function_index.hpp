#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/analysis/symbols/module.hpp"
#include "harness/result/profile.hpp"

namespace harness::profile {

/// Lists and names the modules and functions of a profile as they turn up.
class FunctionIndex {
 public:
  FunctionIndex(std::vector<Function>& functions, Profile& profile)
      : functions_(functions), profile_(profile) {}

  /// The index in Profile::modules. An empty path is code in no file.
  uint32_t module_at(const std::string& path);

  /// Null for what is no ELF file.
  [[nodiscard]] const Module* module(uint32_t index) const { return modules_[index]; }

  /// From now on, no module is an ELF file.
  void close_files() {
    modules_.assign(modules_.size(), nullptr);
    files_ = {};
  }

  /// The function that is entered at an address, as linked.
  uint32_t entered_at(uint32_t module, uint64_t address);

  /// The function that holds an address, which is listed if it is not yet. Those that are in none
  /// share one.
  uint32_t around(uint32_t module, uint64_t address);

  /// The same among those that are listed.
  [[nodiscard]] std::optional<uint32_t> find(uint32_t module, uint64_t address) const;

 private:
  Function describe(uint32_t module, uint64_t address);

  std::vector<Function>& functions_;
  Profile& profile_;
  size_t room_ = 0;  // the functions that the modules have
  Modules files_;
  std::vector<const Module*> modules_;
  std::map<std::string, uint32_t> module_indices_;
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> indices_;
};

}  // namespace harness::profile
