// The self instructions of each function in each region, from the region's edges.

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "harness/analysis/compare/function_changes.hpp"
#include "harness/analysis/profile/function_index.hpp"
#include "harness/analysis/profile/make_profile.hpp"
#include "harness/base/file.hpp"
#include "harness/base/lists.hpp"

namespace harness {
namespace {

/// Finds the functions of the blocks that it is asked about, and opens only their files.
class BlockOwners {
 public:
  explicit BlockOwners(const Recording& recording)
      : recording_(recording),
        program_(real_path(recording.program).value_or(recording.program)),
        owners_(recording.code.size()) {}

  /// The function of each instruction, since one function may run on into the next.
  const std::vector<uint32_t>& of(uint32_t block_index) {
    std::vector<uint32_t>& owners = owners_.at(block_index);
    if (!owners.empty()) return owners;
    const CodeBlock& block = recording_.code[block_index];
    const uint32_t module = module_of(block.module);
    uint64_t address = block.address - block.bias;
    for (const uint8_t length : block.lengths) {
      owners.push_back(index_.around(module, address));
      address += length;
    }
    return owners;
  }

  const std::string& name_of(uint32_t id) {
    while (names_.size() <= id) {
      Function& function = functions_[names_.size()];
      // Two builds of a program need not have the same file name.
      if (profile_.modules[profile_.bodies[names_.size()].module].path == program_)
        function.module = "the program";
      names_.push_back(lasting_name(function));
    }
    return names_[id];
  }

 private:
  uint32_t module_of(uint32_t number) {
    const auto [known, is_new] = modules_.try_emplace(number);
    if (!is_new) return known->second;
    const auto* const file =
        find_by(recording_.modules, &std::pair<uint32_t, std::string>::first, number);
    return known->second = index_.module_at(
               file != nullptr ? real_path(file->second).value_or(file->second) : "");
  }

  const Recording& recording_;
  std::string program_;
  std::vector<Function> functions_;
  Profile profile_;
  profile::FunctionIndex index_{functions_, profile_};
  std::map<uint32_t, uint32_t> modules_;       // by the recording's numbers
  std::vector<std::vector<uint32_t>> owners_;  // by block
  std::vector<std::string> names_;             // by function
};

Sums functions_in(const EdgeProfile& profile, BlockOwners& blocks) {
  std::unordered_map<uint32_t, int64_t> by_id;
  for (const EdgeCount& edge : profile.edges) {
    const std::vector<uint32_t>& owners = blocks.of(edge.block);
    for (size_t position = edge.first; position < owners.size(); ++position)
      by_id[owners[position]] += edge.count;
  }
  std::map<std::string, int64_t> by_name;
  for (const auto& [id, count] : by_id) by_name[blocks.name_of(id)] += count;
  Sums functions;
  for (const auto& [name, count] : by_name) {
    if (count > 0) functions.emplace_back(name, static_cast<uint64_t>(count));
  }
  std::ranges::stable_sort(functions, std::greater(), &Sums::value_type::second);
  return functions;
}

}  // namespace

void add_region_functions(Run& run, const Recording& recording) {
  BlockOwners blocks(recording);
  for (const auto& [index, scope] : recording.regions)
    run.regions.at(index).functions = functions_in(scope.profile, blocks);
}

}  // namespace harness
