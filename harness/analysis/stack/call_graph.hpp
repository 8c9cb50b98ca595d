#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/analysis/stack/frame.hpp"
#include "harness/analysis/stack/function_names.hpp"
#include "harness/analysis/stack/graph.hpp"
#include "harness/analysis/stack/user_calls.hpp"

namespace harness::stack {

/// Makes the graph of all that some roots can call, with what the user has stated filled in.
class CallGraph {
 public:
  /// Throws Error for a statement with a name that no function has.
  CallGraph(Program& program, FunctionNames& names, const UserCalls& calls, bool binds_now);

  /// Returns the root's node.
  size_t add_root(const Place& place);

  [[nodiscard]] const Graph& graph() const { return graph_; }

 private:
  struct Stated {
    std::optional<std::vector<Place>> callees;
    std::vector<std::string> imports;  // callees that no module defines
    std::optional<uint64_t> allocates;
    std::optional<uint64_t> takes;
    uint64_t most_calls = 0;
  };
  struct TemporaryFile;

  void take(const Statement& statement, FunctionNames& names);
  size_t node_at(const Place& place);
  Node describe(const Place& place);
  void add_site(TemporaryFile& draft, Module& caller, const Frame::Site& site);
  void add_unresolved(TemporaryFile& draft, std::string_view import, uint64_t held);

  Program& program_;
  bool binds_now_;
  std::map<std::pair<Module*, size_t>, Stated> stated_;
  std::map<std::string, size_t, std::less<>> stated_imports_;
  std::map<std::pair<Module*, uint64_t>, size_t> nodes_;
  std::vector<std::pair<size_t, Place>> undescribed_;
  Graph graph_;
};

}  // namespace harness::stack
