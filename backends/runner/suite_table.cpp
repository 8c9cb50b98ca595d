#include "backends/runner/suite_table.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace harness {

SuiteTable::SuiteTable()
    : suite_(
          static_cast<HarnessSuite*>(::mmap(nullptr, sizeof(HarnessSuite), PROT_READ | PROT_WRITE,
                                            MAP_SHARED, file_.descriptor(), 0))) {
  if (suite_ == MAP_FAILED) throw_system_error("make a table for benchmarks");
}

SuiteTable::~SuiteTable() { ::munmap(suite_, sizeof(HarnessSuite)); }

void SuiteTable::reset(const Iterations& iterations) {
  if (::ftruncate(file_.descriptor(), 0) != 0 ||
      ::ftruncate(file_.descriptor(), sizeof(HarnessSuite)) != 0) {
    throw_system_error("make a table for benchmarks");
  }
  HarnessSuite& suite = *suite_;
  suite.is_fixed = iterations.are_fixed;
  suite.usual_iterations = iterations.usual;
  for (const auto& [name, count] : iterations.by_name) {
    if (suite.benchmark_count == HARNESS_SUITE_BENCHMARKS ||
        suite.names_size + name.size() >= sizeof suite.names) {
      return;
    }
    HarnessBenchmark& benchmark = suite.benchmarks[suite.benchmark_count++];
    benchmark.name = suite.names_size;
    benchmark.name_size = name.copy(&suite.names[suite.names_size], name.size());
    benchmark.fixed_iterations = count;
    suite.names_size += name.size();
  }
}

std::span<const HarnessBenchmark> SuiteTable::benchmarks() const {
  return std::span(suite_->benchmarks)
      .first(std::min<uint64_t>(suite_->benchmark_count, HARNESS_SUITE_BENCHMARKS));
}

std::string_view SuiteTable::name_of(const HarnessBenchmark& benchmark) const {
  const std::string_view names(suite_->names, sizeof suite_->names);
  return names.substr(std::min<uint64_t>(benchmark.name, names.size()), benchmark.name_size);
}

}  // namespace harness
