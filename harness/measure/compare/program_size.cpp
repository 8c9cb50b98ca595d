#include "harness/measure/compare/program_size.hpp"

#include "harness/analysis/size/inventory.hpp"

namespace harness::measure {

std::vector<Counter> program_size(const std::string& path) {
  return size_run(take_inventory(path, {.inlined = false}), path, false).size;
}

}  // namespace harness::measure
