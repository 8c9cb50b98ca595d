#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/trace/code_map.hpp"

namespace harness::qemu {

/// A system call, as QEMU's `strace` log shows it.
struct LoggedCall {
  std::string_view name;
  std::string_view arguments;
};

/// Works out from QEMU's log which files are mapped where.
///
/// The log does not say which call a result belongs to, so once the program has threads results are
/// ignored. A library is then placed by arguments alone: the loader maps each segment but the first
/// at a fixed address.
class LogModules {
 public:
  LogModules(std::string program, std::string loader, std::string sysroot, trace::CodeMap& code);

  /// Takes a line of the `page` log, which tells where the program and its loader were put.
  void add_layout_line(std::string_view line);
  void begin_call(const LoggedCall& call);
  void end_call(const LoggedCall& call, std::string_view result);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

  /// Whether the program mapped a file's code, and the log did not tell where.
  [[nodiscard]] bool lost_code() const { return closed_unplaced_ || !unplaced_.empty(); }

 private:
  struct Library {
    std::string path;
    std::vector<Segment> segments;
  };
  struct MapCall;

  void expect_library(const std::string& path);
  void place_library(const MapCall& call);
  void note(const std::string& path);
  void map_loaded(const std::string& path, uint64_t address, bool is_entry);
  [[nodiscard]] std::string host_path(const std::string& path) const;

  std::string program_;
  std::string loader_;
  std::string sysroot_;
  trace::CodeMap& code_;
  std::map<std::string, std::string, std::less<>> open_files_;  // by descriptor
  std::vector<std::string> paths_;

  bool has_threads_ = false;
  std::deque<Library> opened_;                   // and not placed yet, the latest first
  std::set<std::string, std::less<>> unplaced_;  // descriptors whose code is mapped somewhere
  bool closed_unplaced_ = false;
};

}  // namespace harness::qemu
