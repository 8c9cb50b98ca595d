#include "harness/measure/copies.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness::measure {
namespace {

/// LD_LIBRARY_PATH has no escape for its separators.
bool can_be_searched(const std::string& folder) {
  return folder.find_first_of(":;") == std::string::npos;
}

std::vector<std::string> strings_of(const std::string& path, int64_t tag) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  return elf ? elf->dynamic_strings(tag) : std::vector<std::string>();
}

void put_first(const std::string& name, std::vector<std::string> entries,
               Environment& environment) {
  if (entries.empty()) return;
  if (const std::string own = lookup(environment, name).value_or(""); !own.empty()) {
    entries.push_back(own);
  }
  set_variable(environment, name + "=" + join(entries, ":"));
}

}  // namespace

Copies::Copies(const Job& job, const Backend& backend, Workspace& workspace)
    : workspace_(workspace), files_{job.program.value().path} {
  if (is_firmware(job) || job.program->loader.empty()) return;
  files_ = files_loaded_with(files_.front(), backend.libraries(job)).paths;
}

const std::string& Copies::folder() {
  if (folder_.empty()) folder_ = real_path(workspace_.make_folder()).value_or("");
  return folder_;
}

void Copies::check_usable(const std::string& path) {
  if (path == files_.front() || can_be_searched(folder())) return;
  throw Error(
      "TMPDIR has a ':' or a ';' in its path, so the loader cannot find the wrapped copy of " +
          quote(file_name(path)),
      "set TMPDIR to another folder");
}

std::string Copies::add(const std::string& path, std::string_view image) {
  constexpr mode_t kProgramMode = 0700;
  std::string copy = folder() + "/" + file_name(path);
  write_new_file(copy, image, kProgramMode);
  originals_[copy] = real_path(path).value_or(path);
  if (path != files_.front()) {
    add_once(search_path_, folder());
    // The loader looks at an RPATH before LD_LIBRARY_PATH, but not for a library that it has.
    const bool has_rpath = std::ranges::any_of(files_, [&](const std::string& user) {
      return std::ranges::any_of(strings_of(user, DT_RPATH), [&](const std::string& folders) {
        return contains(folders, "ORIGIN") || contains(folders, folder_of(path));
      });
    });
    if (has_rpath) preloaded_.push_back(copy);
  }
  note_search_path(path);
  return copy;
}

/// The $ORIGIN of a copy is not where its libraries are.
void Copies::note_search_path(const std::string& path) {
  std::vector<std::string> lists = strings_of(path, DT_RPATH);
  append(lists, strings_of(path, DT_RUNPATH));
  if (!contains(join(lists, ":"), "ORIGIN")) return;
  if (can_be_searched(folder())) add_once(search_path_, folder());
  for (const std::string& library : files_) {
    add_once(search_path_, folder_of(absolute_path(library)));
  }
}

void Copies::redirect(Environment& environment) const {
  put_first("LD_LIBRARY_PATH", search_path_, environment);
  put_first("LD_PRELOAD", preloaded_, environment);
}

}  // namespace harness::measure
