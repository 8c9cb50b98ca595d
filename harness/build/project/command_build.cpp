#include "harness/build/project/command_build.hpp"

#include <elf.h>

#include <algorithm>
#include <filesystem>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/build/flags.hpp"
#include "harness/build/project/cmake_files.hpp"
#include "harness/build/project/kept_folder.hpp"
#include "harness/build/project/outside.hpp"

namespace harness::build {
namespace {

constexpr const char* kPrograms =
    "programs";  // those that a whole build has made, one on each line

/// Returns the programs that the command has made, and lets them find its shared libraries.
Words collect_products(const KeptBuild& build) {
  namespace fs = std::filesystem;
  Words programs;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(build.path("src"), error), end; entry != end;
       entry.increment(error)) {
    const std::string path = entry->path();
    if (entry->path().filename() == "CMakeFiles") entry.disable_recursion_pending();
    if (entry->is_symlink(error) || !entry->is_regular_file(error)) continue;
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (!elf || elf->machine() != build.setting().target->elf_machine) continue;
    const Words names = elf->dynamic_strings(DT_SONAME);
    if (!names.empty()) {
      const std::string link = library_links(build.setting().folder) + "/" + file_name(names[0]);
      if (!is_left_over(path)) remove_path(link);
      fs::create_symlink(path, link, error);
    } else if (elf->type() != ET_REL && !is_left_over(path)) {
      programs.push_back(entry->path().lexically_relative(build.source_folder()));
    }
  }
  std::ranges::sort(programs);
  return programs;
}

/// Describes the last compilation in the log. False if it has none.
bool read_own_flags(const std::string& log, Built& built) {
  bool has_any = false;
  for (const std::string_view line : split(log, '\n')) {
    Words flags;
    std::optional<Language> language;
    for (const std::string_view word : split(line, ' ')) {
      if (starts_with_any(word, {"-O", "-f", "-m", "-g", "-D", "-std="})) flags.emplace_back(word);
      if (!word.starts_with('-') && language_of(word)) language = language_of(word);
    }
    has_any = has_any || language;
    if (!language || language == Language::Assembly) continue;
    built.flags = flags;
    built.has_cpp = language == Language::Cpp;
  }
  return has_any;
}

}  // namespace

Built build_with_command(KeptBuild& build, const Project& project, const Words& known) {
  if (contains(build.setting().folder, " ")) {
    throw Error("the cache's path has a space, at which a build would split $CC",
                "set XDG_CACHE_HOME to a folder without one");
  }
  if (project.run.starts_with('/')) {
    throw Error("--run " + quote(project.run) + " is an absolute path",
                "name the file as the command does in the project's folder");
  }

  const bool is_doubtful =
      !file_exists(build.path(kPrograms)) ||
      !unknown_paths(project.command + " " + build.compiler_log(), known).empty();
  Built built{.is_new = build.prepare(is_doubtful || !build.copy().changes().empty())};
  const std::string folder = build.source_folder();
  if (built.is_new) {
    // Make may take a file that has no prerequisites for finished, however old it is.
    if (is_left_over(folder + "/" + project.run) &&
        is_within(identity_of(folder + "/" + project.run), build.setting().folder)) {
      remove_path(folder + "/" + project.run);
    }
    build.run("build", {"/bin/sh", "-c", project.command}, folder);
    write_new_file(build.path(kPrograms), join(collect_products(build), "\n"));
  }
  if (!read_own_flags(build.compiler_log(), built)) {
    throw Error(
        "the build command compiled nothing with $CC or $CXX",
        "make it use them in place of a compiler of its own, in single quotes for the shell");
  }

  const std::string listed = read_file(build.path(kPrograms)).value_or("");
  Words programs;
  for (const std::string_view line : split(listed, '\n')) {
    if (!line.empty()) programs.emplace_back(line);
  }
  if (project.run.empty() && programs.size() != 1) refuse_program("", programs);
  built.path = folder + "/" + (project.run.empty() ? programs.front() : project.run);
  if (!file_exists(built.path) || is_left_over(built.path) ||
      !is_within(identity_of(built.path), build.setting().folder)) {
    refuse_program(project.run, programs);
  }
  return built;
}

}  // namespace harness::build
