#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/qemu/log_calls.hpp"
#include "backends/qemu/log_libraries.hpp"
#include "harness/trace/code_map.hpp"

namespace harness::qemu {

/// Works out from QEMU's log which files are mapped where. The log does not say which call a result
/// belongs to, so once the program has threads results are ignored, and a LibraryFinder takes over.
class LogModules {
 public:
  LogModules(std::string program, std::string loader, std::string sysroot, trace::CodeMap& code);

  /// Takes a line of the `page` log, which tells where the program and its loader were put.
  void add_layout_line(std::string_view line);
  void begin_call(const LoggedCall& call);
  void end_call(const LoggedCall& call, std::string_view result);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

  /// Whether the program has mapped the code of a file that could not be named, read or placed.
  [[nodiscard]] bool has_missed() const { return has_missed_ || libraries_.has_missed(); }

 private:
  void map_loaded(const std::string& path, uint64_t address, bool is_entry);
  void map_library(const std::string& path, uint64_t bias);
  void follow_folder(const LoggedCall& call);
  [[nodiscard]] std::string host_path(const std::string& path) const;
  /// Where harness finds the file that `call` names; empty if that is not known.
  [[nodiscard]] std::string file_of(const LoggedCall& call) const;

  std::string program_;
  std::string loader_;
  std::string sysroot_;
  trace::CodeMap& code_;
  std::optional<std::string> folder_ = "";         // what leads a relative path, if it is known
  std::map<std::string, std::string> open_files_;  // by descriptor
  LibraryFinder libraries_;
  std::vector<std::string> paths_;
  bool has_threads_ = false;
  bool has_missed_ = false;
};

}  // namespace harness::qemu
