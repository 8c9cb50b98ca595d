#include "harness/binary/libraries.hpp"

#include <elf.h>

#include <algorithm>
#include <optional>
#include <set>

#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness {
namespace {

bool brings_more_code(std::string_view name) {
  return starts_with_any(name, {"execl", "execv", "posix_spawn"}) ||
         is_among(name, {"fexecve", "system", "popen", "dlopen", "dlmopen"});
}

bool may_bring_more_code(const ElfFile& elf, bool is_static_program) {
  std::vector<std::string> names = elf.imports();
  if (is_static_program) append(names, transformed(elf.code_symbols(), &CodeSymbol::name));
  return std::any_of(names.begin(), names.end(), brings_more_code);
}

/// The search order of ld.so(8), without its cache.
std::vector<std::string> search_folders(const ElfFile& user, const std::string& user_path,
                                        const LibrarySearch& search) {
  std::vector<std::string> lists = user.dynamic_strings(DT_RPATH);
  lists.push_back(search.library_path);
  for (const std::string& list : user.dynamic_strings(DT_RUNPATH)) lists.push_back(list);
  lists.push_back("/usr/local/lib:/lib/" + search.triplet + ":/usr/lib/" + search.triplet +
                  ":/lib64:/usr/lib64:/lib:/usr/lib");

  constexpr std::string_view kOrigin = "$ORIGIN";
  std::vector<std::string> folders;
  for (const std::string& list : lists) {
    for (const std::string_view entry : split(list, ':')) {
      std::string folder(entry);
      if (folder.starts_with(kOrigin)) folder.replace(0, kOrigin.size(), folder_of(user_path));
      if (!folder.empty()) folders.push_back(folder + "/");
    }
  }
  return folders;
}

std::optional<std::string> find_library(const std::string& name, std::vector<std::string> folders,
                                        const std::string& sysroot, uint16_t machine) {
  if (name.find('/') != std::string::npos) folders = {""};
  for (const std::string& folder : folders) {
    const std::string path = folder + name;
    for (const std::string& candidate : {sysroot + path, path}) {
      const std::optional<ElfFile> elf = ElfFile::open(candidate);
      if (elf && elf->machine() == machine) return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

LoadedFiles files_loaded_with(const std::string& program, const LibrarySearch& search) {
  LoadedFiles files{.paths = {program}};
  std::set<std::string> seen;
  for (size_t index = 0; index < files.paths.size(); ++index) {
    const std::string path = files.paths[index];
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (!elf) continue;
    if (may_bring_more_code(*elf, index == 0 && elf->interpreter().empty())) files.closed = false;
    // The program's $ORIGIN is where it really is, and a library's is where it was found.
    const std::string place = index == 0 ? real_path(path).value_or(path) : path;
    const std::vector<std::string> folders = search_folders(*elf, place, search);
    for (const std::string& name : elf->dynamic_strings(DT_NEEDED)) {
      if (!seen.insert(name).second) continue;
      const auto library = find_library(name, folders, search.sysroot, elf->machine());
      if (library) files.paths.push_back(*library);
      files.closed = files.closed && library.has_value();
    }
  }
  return files;
}

}  // namespace harness
