#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/trace/code_map.hpp"

namespace harness::qemu {

/// A finished system call, as QEMU's `strace` log shows it.
struct LoggedCall {
  std::string_view name;
  std::string_view arguments;
  std::string_view result;
};

/// Works out from QEMU's log which files are mapped where.
class LogModules {
 public:
  LogModules(std::string program, std::string loader, std::string sysroot, trace::CodeMap& code);

  /// Takes a line of the `page` log, which tells where the program and its loader were put.
  void add_layout_line(std::string_view line);
  void add_call(const LoggedCall& call);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

 private:
  void note(const std::string& path);
  void map_loaded(const std::string& path, uint64_t address, bool is_entry);
  [[nodiscard]] std::string host_path(const std::string& path) const;

  std::string program_;
  std::string loader_;
  std::string sysroot_;
  trace::CodeMap& code_;
  std::map<std::string, std::string, std::less<>> open_files_;  // by descriptor
  std::vector<std::string> paths_;
};

}  // namespace harness::qemu
