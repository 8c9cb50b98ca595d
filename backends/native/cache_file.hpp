#pragma once

#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "backends/native/cache/code_cache.hpp"
#include "harness/base/file.hpp"

namespace harness::native {

struct Unmap {
  size_t size = 0;
  void operator()(char* memory) const;
};

/// A part of a CacheFile that is mapped into harness.
using View = std::unique_ptr<char, Unmap>;

/// A file with no name that holds a code cache. It serves one address space at a time.
struct CacheFile {
  View view;              ///< from its start to the end of its first Context
  Descriptor descriptor;  ///< closed if harness has few to spare
  std::optional<CodeCache> cache;
  std::set<std::string> programs;  ///< the paths of those that have run in it
};

/// Keeps the code caches of processes that have ended or exec'ed, for those that come later.
class CachePool {
 public:
  /// The cache that is likeliest to hold translations for the program, of those whose addresses
  /// pass the test. Null if there is none.
  std::unique_ptr<CacheFile> take(const std::string& program,
                                  const std::function<bool(const CodeCache::Memory&)>& fits);

  /// No thread may run in the cache.
  void give(std::unique_ptr<CacheFile> file);

 private:
  std::list<std::unique_ptr<CacheFile>> idle_;  // the one that was used last comes first
};

}  // namespace harness::native
