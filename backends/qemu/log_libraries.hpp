#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/qemu/log_calls.hpp"
#include "harness/binary/elf_file.hpp"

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

}  // namespace harness::qemu
