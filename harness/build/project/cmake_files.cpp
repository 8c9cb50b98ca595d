#include "harness/build/project/cmake_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"
#include "harness/build/project/kept_folder.hpp"
#include "harness/build/project/missing.hpp"
#include "harness/build/resources.hpp"
#include "harness/result/json/file.hpp"

namespace harness::build {
namespace {

constexpr const char* kApiFolder = "/.cmake/api/v1";

std::string cmake_command(const std::string& start, const Words& values) {
  std::string text = start;
  for (const std::string& value : values) text += " [==[" + value + "]==]";
  return text + ")\n";
}

/// What runs the programs that the build itself runs.
Words emulator_of(const Target& target) {
  if (is_bare_metal(target)) {
    return {real_path("/proc/self/exe").value_or("harness"),
            "stat",
            "--target=" + target.name,
            "--timeout=60",
            "--output=/dev/null",
            "--"};
  }
  // The loader of the cross compiler does not go with the C library of a multiarch installation.
  if (file_exists("/lib/" + target.triplet + "/libc.so.6")) return {target.emulator};
  return {target.emulator, "-L", "/usr/" + target.triplet};
}

/// The packages among this machine's own that are only headers, such as Catch2 2.
Words header_only_packages() {
  Words packages;
  for (const std::string parent : {"/usr/lib/cmake/", "/usr/local/lib/cmake/"}) {
    for (const std::string& name : list_folder(parent)) {
      const std::string folder = parent + name;
      std::string text;
      for (const std::string& file : list_folder(folder))
        text += read_file((folder + "/").append(file)).value_or("");
      if (contains(text, "INTERFACE IMPORTED") && !contains(text, "IMPORTED_LOCATION"))
        packages.push_back(folder);
    }
  }
  return packages;
}

/// CMake leaves a path alone if it is below one of these, and otherwise looks for it below each.
Words search_roots(const Setting& setting) {
  const std::string& triplet = setting.target->triplet;
  Words roots = setting.prefixes;
  append(roots, {setting.folder, resource_folder()});
  if (!is_bare_metal(*setting.target)) {
    append(roots, {"/usr/" + triplet, "/usr/lib/" + triplet, "/usr/local/lib/" + triplet,
                   "/usr/include", "/usr/share", "/usr/local/share"});
    append(roots, header_only_packages());
  }
  return roots;
}

std::string cross_settings(const Setting& setting) {
  const Target& target = *setting.target;
  std::string processor = target.triplet.substr(0, target.triplet.find('-'));
  if (processor == "arm" && !is_bare_metal(target)) processor = "armv7l";
  std::string text =
      cmake_command("set(CMAKE_SYSTEM_NAME", {is_bare_metal(target) ? "Generic" : "Linux"}) +
      cmake_command("set(CMAKE_SYSTEM_PROCESSOR", {processor}) +
      cmake_command("set(CMAKE_FIND_ROOT_PATH ${CMAKE_PREFIX_PATH}", search_roots(setting)) +
      "set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)\n"
      "foreach(harness_kind LIBRARY INCLUDE PACKAGE)\n"
      "  set(CMAKE_FIND_ROOT_PATH_MODE_${harness_kind} ONLY)\n"
      "endforeach()\n";
  if (find_program(target.emulator))
    text += cmake_command("set(CMAKE_CROSSCOMPILING_EMULATOR", emulator_of(target));
  if (!is_bare_metal(target)) {
    return text + cmake_command("set(CMAKE_LIBRARY_ARCHITECTURE", {target.triplet}) +
           cmake_command("list(APPEND CMAKE_SYSTEM_PREFIX_PATH",
                         {"/usr/lib/" + target.triplet + "/cmake", "/usr/share/cmake",
                          "/usr/local/share/cmake"});
  }
  return text + cmake_command("set(HARNESS_BOARD", {base_name(target)});
}

Json read_reply(const std::string& folder, const std::string& name) {
  const std::string path = folder + "/" + name;
  return parse_json(read_file(path).value_or(""), path, "delete the build's folder");
}

CMakeTarget target_from(const Json& json, const std::string& build_folder) {
  CMakeTarget target{.name = json.at("name"), .path = json.at("artifacts").at(0).at("path")};
  if (!target.path.starts_with('/')) target.path.insert(0, build_folder + "/");
  const Json groups = json.value("compileGroups", Json::array());
  if (groups.empty()) return target;
  target.has_cpp = groups[0].at("language") == "CXX";
  for (const Json& part : groups[0].value("compileCommandFragments", Json::array()))
    append(target.flags,
           split_words(part.at("fragment").get<std::string>(), "the project's flags"));
  for (const Json& part : groups[0].value("defines", Json::array()))
    target.flags.push_back("-D" + part.at("define").get<std::string>());
  return target;
}

}  // namespace

std::string toolchain_file(const Setting& setting) {
  std::string text = "# Written by harness.\n";
  for (const auto& [name, path] : tools_of(setting)) {
    if (name == "CC") text += cmake_command("set(CMAKE_ASM_COMPILER", {path});
    if (name == "CC" || name == "CXX") {
      text +=
          cmake_command(name == "CC" ? "set(CMAKE_C_COMPILER" : "set(CMAKE_CXX_COMPILER", {path});
    } else if (is_cross(*setting.target)) {
      text += fmt::format("set(CMAKE_{} [==[{}]==] CACHE FILEPATH \"\")\n", name, path);
    }
  }
  text += fmt::format("set(harness_DIR [==[{}/cmake]==] CACHE PATH \"\")\n", resource_folder());
  // The compilers' scripts link any board, so the package's target for that has nothing to add.
  text +=
      "if(NOT TARGET harness::board)\n"
      "  add_library(harness::board INTERFACE IMPORTED GLOBAL)\n"
      "endif()\n";
  text += cmake_command("list(APPEND CMAKE_PREFIX_PATH", setting.prefixes);
  return is_cross(*setting.target) ? text + cross_settings(setting) : text;
}

Words take_options(Words& flags) {
  Words options;
  Words rest;
  for (size_t index = 0; index < flags.size(); ++index) {
    std::string flag = flags[index];
    if (flag == "-D" && index + 1 < flags.size()) flag += flags[++index];
    const bool is_option =
        flag.starts_with("-D") && contains(flag, "=") && !flag.starts_with("-DHARNESS_");
    if (is_option && is_among(option_name(flag),
                              {"CMAKE_TOOLCHAIN_FILE", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"})) {
      throw Error("harness sets " + option_name(flag) + " itself",
                  "name a compiler with --variant, as in --variant new=clang");
    }
    (is_option ? options : rest).push_back(flag);
  }
  flags = rest;
  return options;
}

std::string option_name(const std::string& option) {
  return std::string(between(option, "-D", ":="));
}

Words unused_options(const Words& options, std::string_view output) {
  const size_t start = output.rfind("Manually-specified variables were not used");
  Words unused;
  for (const std::string& option : options) {
    if (start != std::string_view::npos &&
        contains(output.substr(start), "\n    " + option_name(option) + "\n")) {
      unused.push_back(option);
    }
  }
  return unused;
}

void ask_for_targets(const std::string& build_folder) {
  make_folders(build_folder + kApiFolder + "/query");
  write_new_file(build_folder + kApiFolder + "/query/codemodel-v2", "");
}

CMakeTarget find_executable(const std::string& build_folder, const std::string& name,
                            const Target& target) {
  const std::string folder = build_folder + kApiFolder + "/reply";
  Words indexes = list_folder(folder);
  std::erase_if(indexes, [](const std::string& file) { return !file.starts_with("index-"); });
  if (indexes.empty()) throw Error("CMake did not list its targets", "use CMake 3.14 or later");
  const Json model = read_reply(
      folder, read_reply(folder, indexes.back()).at("reply").at("codemodel-v2").at("jsonFile"));
  const Json& listed = model.at("configurations").at(0).at("targets");

  // Each target has a file of its own, and a large project has thousands.
  for (const Json& entry : listed) {
    if (entry.at("name") != name) continue;
    const Json json = read_reply(folder, entry.at("jsonFile"));
    if (json.at("type") == "EXECUTABLE") return target_from(json, build_folder);
  }
  std::vector<CMakeTarget> programs;
  for (const Json& entry : listed) {
    const Json json = read_reply(folder, entry.at("jsonFile"));
    if (json.at("type") == "EXECUTABLE") programs.push_back(target_from(json, build_folder));
  }
  if (name.empty() && programs.size() == 1) return programs.front();
  for (const CMakeTarget& program : programs) {
    if (!name.empty() && program.path.ends_with("/" + name)) return program;
  }
  const Words names = transformed(programs, &CMakeTarget::name);
  const auto is_benchmark = [](const std::string& word) {
    return contains(lower_case(word), "bench");
  };
  if (is_benchmark(name) && std::ranges::none_of(near_names(name, names), is_benchmark)) {
    const std::string cache = read_file(build_folder + "/CMakeCache.txt").value_or("");
    if (const std::optional<Error> why = why_no_benchmarks(cache, target)) {
      throw Error("the project builds no program " + quote(name) + ", and " + why->cause(),
                  why->remedy());
    }
  }
  refuse_program(name, names);
}

void refuse_program(const std::string& name, const Words& programs) {
  constexpr size_t kMaxListed = 20;
  if (programs.empty()) {
    throw Error("the project builds no program" + (name.empty() ? "" : " " + quote(name)),
                "give the option that turns its programs on, or build another target");
  }
  const std::string list = printable(some_of(programs, kMaxListed));
  if (name.empty()) throw Error("the project has several programs", "give --run one of " + list);
  const std::string suggestion = did_you_mean(near_names(name, programs));
  throw Error("the project builds no program " + quote(name),
              suggestion.empty() ? "give --run one of " + list : suggestion);
}

}  // namespace harness::build
