#include "harness/measure/compare/programs.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "harness/base/text.hpp"
#include "harness/measure/compare/passes.hpp"

namespace harness::measure {
namespace {

using build::Regions;

constexpr mode_t kProgramMode = 0777;

/// "aarch64-O3" for "aarch64 -O3".
std::string file_name_for(const Entry& entry) {
  std::string name;
  for (const char letter : entry.label) {
    const bool is_plain = letter != '-' && letter != ' ' && letter != '/' && letter != '#';
    if (is_plain || (!name.empty() && name.back() != '-')) name += is_plain ? letter : '-';
  }
  return is_bare_metal(*entry.target) ? name + ".elf" : name;
}

/// A static program reads its own path, which must be of the fixed length. A dynamic one may find
/// its libraries from where it really is.
void copy_program(const Input& binary, const std::string& path) {
  if (binary.is_dynamic && ::access(binary.path.c_str(), X_OK) == 0 &&
      ::symlink(absolute_path(binary.path).c_str(), path.c_str()) == 0) {
    return;
  }
  write_new_file(path, contents_of(binary.path), kProgramMode);
}

}  // namespace

Regions regions_of(const CompareRequest& compare, const Host& host, const Entry& entry) {
  if (entry.machine && entry.machine->harness.empty()) return Regions::ProbeAndMain;
  if (host.can(compare.common.backend, &Capabilities::own_probe)) return Regions::Probe;
  // With no timed pass to follow, the first must find the regions itself.
  const bool is_only_pass =
      entry.request.repeats == 0 && host.reads_counters(entry.request.backend);
  return is_only_pass ? Regions::Probe : Regions::Markers;
}

void make_program(const CompareRequest& compare, const Host& host, build::Builder& builder,
                  Workspace& workspace, Entry& entry) {
  const auto new_path = [&] { return workspace.make_folder() + "/" + compare.program_name; };
  entry.program = new_path();
  if (!entry.recipe) return copy_program(*entry.binary, entry.program);
  const Regions regions = regions_of(compare, host, entry);
  entry.product = builder.build(*entry.recipe, regions, entry.program, entry.messages);
  if (!compare.keep.empty()) {
    write_new_file(compare.keep + "/" + file_name_for(entry), contents_of(entry.program),
                   kProgramMode);
  }
  if (regions == Regions::Markers && entry.product.has_regions && is_timed(compare, host, entry))
    entry.probe_program = new_path();
}

void make_keep_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && ::access(folder.c_str(), W_OK) == 0) return;
  const int number = error ? error.value() : errno;
  throw Error("cannot keep programs in " + quote(folder) + ": " + errno_text(number),
              "give --keep a folder that you can write to");
}

}  // namespace harness::measure
