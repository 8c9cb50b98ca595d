#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "backends/qemu/log_records.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/trace/code_map.hpp"

namespace harness::qemu {

/// Tells which library the dynamic loader maps, and where, from the arguments of system calls
/// alone.
///
/// A loader opens a library, maps its code, and then maps its data at a fixed address. The library
/// is the opened file whose segments fit both mappings. If several fit, none is taken.
class LibraryFinder {
 public:
  struct Found {
    std::string path;
    uint64_t bias = 0;
  };

  /// The program has tried to open `path` for reading.
  void add_open(std::string path) { unread_.insert(std::move(path)); }
  std::optional<Found> add_mapping(const MapCall& call);
  void add_close(const std::string& descriptor);

  /// Whether some file's code has been mapped and not found.
  [[nodiscard]] bool has_missed() const { return has_missed_ || !code_.empty(); }

 private:
  void read_opened();

  std::set<std::string> unread_;
  std::map<std::string, std::vector<Segment>> opened_;  // ELF files not yet found, by real path
  std::map<std::string, MapCall> code_;                 // by descriptor, until the data is mapped
  bool has_missed_ = false;
};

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
