#include "harness/build/project/missing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/base/text.hpp"
#include "harness/build/diagnostics.hpp"
#include "harness/build/project/scripts.hpp"
#include "harness/build/toolchain.hpp"

namespace harness::build {
namespace {

/// How a tool says that something is missing. The name follows `before`, and ends at a character of
/// `ends`; `after` is further on in the same message.
struct Symptom {
  std::string_view kind;
  std::string_view before;
  std::string_view ends;
  std::string_view after;
};
constexpr auto kSymptoms = std::to_array<Symptom>({
    {"package", "configuration file provided by \"", "\"", ""},
    {"package", "configuration file for package \"", "\"", ""},
    {"package", "Could NOT find ", " :", ""},
    {"package", "REQUIRED packages have not been found: * ", " ,", ""},
    {"package", "Package '", "'", "not found"},
    {"package", "No package '", "'", "found"},
    {"library", "tested correctly in the CMake files: ", " ", ""},
    {"library", "Could not find ", " ", "using the following names"},
    {"header", "using the following files: ", " ,", ""},
    {"header", "fatal error: '", "'", "file not found"},
    {"header", "fatal error: ", ":", "No such file or directory"},
    {"library", "cannot find -l", " :", ""},
    {"library", "unable to find library -l", " ", ""},
});

/// Debian's packages that are not named libNAME-dev.
constexpr auto kPackages = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"z", "zlib1g-dev"},
    {"zlib", "zlib1g-dev"},
    {"openssl", "libssl-dev"},
    {"crypto", "libssl-dev"},
    {"bzip2", "libbz2-dev"},
    {"lzo", "liblzo2-dev"},
    {"googletest", "libgtest-dev"},
    {"catch2", "catch2"},
});

/// The first of CMake's errors, with its indented text.
std::string_view first_cmake_error(std::string_view output) {
  const size_t start = output.find("CMake Error");
  if (start == std::string_view::npos) return {};
  output.remove_prefix(start);
  size_t end = output.find('\n');
  while (end < output.size() - 1 && (output[end + 1] == ' ' || output[end + 1] == '\n'))
    end = output.find('\n', end + 1);
  return output.substr(0, end);
}

/// CMake wraps its messages.
std::string as_one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool is_space = letter == ' ' || letter == '\n';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return std::string(trim(line));
}

/// "benchmark" for benchmark/benchmark.h, BENCHMARK_LIBRARY and benchmark_main.
std::string debian_package(std::string_view name) {
  std::string stem = lower_case(name.substr(0, name.find_first_of("/.")));
  for (const std::string_view suffix :
       {"_library", "_libraries", "_lib", "_include_dir", "_main"}) {
    if (stem.ends_with(suffix)) stem.resize(stem.size() - suffix.size());
  }
  if (stem.starts_with("lib")) stem.erase(0, 3);
  const auto* known = find_first(kPackages, [&](const auto& row) { return row.first == stem; });
  return known != nullptr ? std::string(known->second)
                          : "lib" + replace_all(stem, "_", "-") + "-dev";
}

Error missing_dependency(std::string_view kind, std::string_view name, const Target& target) {
  const std::string cause =
      fmt::format("the {} {} is missing for {}", kind, quote(name), target.name);
  if (is_among(name, {"stdc++", "c", "stdio.h", "cstdio"}))
    return {cause, library_remedy(target, contains(name, "stdio.") || name == "c" ? Language::C
                                                                                  : Language::Cpp)};
  if (is_bare_metal(target) && (starts_with_any(name, {"sys/", "linux/"}) ||
                                is_among(name, {"Threads", "pthread", "rt", "dl"}))) {
    return {cause, "firmware has no operating system, so build without what needs it"};
  }
  const std::string with =
      fmt::format("give --with its CMake sources, or --with {}=PREFIX", target.name);
  if (is_bare_metal(target)) return {cause, with};
  const std::string package =
      debian_package(name) + (is_cross(target) ? ":" + target.debian_arch : "");
  return {cause, with + ", or install a package such as Debian's " + printable(package)};
}

std::optional<Error> find_symptom(std::string_view message, const Target& target) {
  for (const Symptom& symptom : kSymptoms) {
    const std::string_view name = between(message, symptom.before, symptom.ends);
    if (!name.empty() && contains(message, symptom.after))
      return missing_dependency(symptom.kind, name, target);
  }
  return std::nullopt;
}

/// An empty submodule that the errors name.
std::optional<Error> find_empty_submodule(std::string_view errors, const SourceTree& tree) {
  for (const auto& [path, file] : tree.files) {
    if (!path.ends_with("/.gitmodules")) continue;
    const std::string text = read_file(tree.root + path).value_or("");
    for (const std::string_view line : split(text, '\n')) {
      if (!trim(line).starts_with("path")) continue;
      const std::string module(trim(between(line, "=", "\n")));
      const std::string folder = folder_of(tree.root + path).append("/").append(module);
      if (!file_exists(folder)) continue;  // it was removed, but for its entry
      const Words names = list_folder(folder);
      if (std::ranges::all_of(names, [](auto& name) { return name.starts_with('.'); }) &&
          contains(errors, file_name(module))) {
        return Error("the git submodule " + quote(module) + " is empty",
                     "run git submodule update --init --recursive");
      }
    }
  }
  return std::nullopt;
}

std::optional<Error> find_failed_download(std::string_view output) {
  if (!contains_any(output, {"Failed to clone", "download failed", "error: downloading",
                             "File not found:", "Failed to checkout"})) {
    return std::nullopt;
  }
  std::string name(between(output, " step for ", " "));
  if (name.empty()) return Error("a download failed", "check the network");
  const std::string cause = "the download of " + quote(name) + " failed";
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::toupper(letter); });
  return Error(cause, "check the network, or give -DFETCHCONTENT_SOURCE_DIR_" + printable(name) +
                          "=FOLDER with a copy of it");
}

/// The messages that may tell why the step failed. A configure step also reports what is optional.
Words telling_messages(std::string_view output) {
  const std::string_view error = first_cmake_error(output);
  if (error.empty()) {
    return transformed(split(output, '\n'),
                       [](std::string_view line) { return std::string(line); });
  }
  Words messages = {as_one_line(error)};
  const size_t check = output.rfind("Checking for ", output.find("CMake Error"));
  if (contains(error, "FindPkgConfig") && check != std::string_view::npos)
    messages.push_back(as_one_line(output.substr(check, output.find("CMake Error") - check)));
  if (const size_t summary = output.rfind("REQUIRED packages have not");
      contains(error, "feature_summary") && summary != std::string_view::npos) {
    messages.push_back(as_one_line(output.substr(summary, output.find("CMake Error") - summary)));
  }
  // A project may look for a package as if it were optional, and then stop in words of its own.
  const std::string words = lower_case(std::string(error.substr(error.find('\n') + 1)));
  for (const std::string_view line : split(output.substr(0, output.find("CMake Error")), '\n')) {
    const std::string_view name = between(line, "-- Could NOT find ", " :");
    if (!name.empty() && contains(words, lower_case(name))) messages.emplace_back(line);
  }
  return messages;
}

}  // namespace

std::optional<Error> find_missing(std::string_view output, const Target& target,
                                  const SourceTree& tree) {
  if (const std::string_view refusal = between(output, kRefusal, "\n"); !refusal.empty())
    return Error(printable(refusal), "");
  if (auto error = find_failed_download(output)) return error;
  const std::string_view cmake_error = first_cmake_error(output);
  const bool lacks_file = !cmake_error.empty() ||
                          contains_any(output, {"No such file", "not found", "No rule to make"});
  if (auto error = find_empty_submodule(lacks_file ? failure_messages(output) : "", tree))
    return error;
  for (const std::string& message : telling_messages(output)) {
    if (auto error = find_symptom(message, target)) return error;
    if (contains(message, "static link of dynamic object")) {
      return Error("the project uses a shared library, which a static program cannot",
                   "drop -static or, with --ssh, give --dynamic and install the library there");
    }
    if (contains_any(message, {"file in wrong format", "file format not recognized"})) {
      return Error("a library is not built for " + target.name + ": " + printable(trim(message)),
                   "give --with its CMake sources, or --with " + target.name + "=PREFIX");
    }
  }
  return std::nullopt;
}

std::optional<Error> why_no_benchmarks(std::string_view cache, const Target& target) {
  Words options;
  for (const std::string_view line : split(cache, '\n')) {
    const std::string_view name = line.substr(0, line.find(':'));
    if (!contains(lower_case(name), "bench")) continue;
    if (name.ends_with("_DIR") && line.ends_with("_DIR-NOTFOUND"))
      return missing_dependency("package", name.substr(0, name.rfind('_')), target);
    // Those that start so are Google Benchmark's own.
    if (line.ends_with(":BOOL=OFF") && !name.starts_with("BENCHMARK_"))
      options.push_back("-D" + printable(name) + "=ON");
  }
  if (options.empty()) return std::nullopt;
  return Error("an option for its benchmarks is off", "give " + join(options, " or "));
}

std::string first_error_line(std::string_view output) {
  constexpr size_t kLongest = 200;
  const std::string_view error = first_cmake_error(output);
  if (contains(error, "is not able to compile"))
    return gist_of(replace_all(std::string(error), "\n    ", "\n"));
  if (!error.empty()) {
    const std::string line = as_one_line(error);
    return printable(line.size() > kLongest ? line.substr(0, line.rfind(' ', kLongest)) + "..."
                                            : line);
  }
  const bool names_error = contains_any(
      output, {"rror: ", "undefined reference", "multiple definition", "will not fit"});
  return gist_of(names_error ? output : split(trim(output), '\n').back());
}

std::string failure_messages(std::string_view output) {
  if (const std::string_view error = first_cmake_error(output); !error.empty())
    return std::string(trim(error)) + "\n";
  // Ninja repeats the whole command that failed, after its progress.
  std::vector<std::string_view> lines;
  bool is_command = false;
  for (const std::string_view line : split(trim(output), '\n')) {
    const bool is_progress = line.starts_with('[') && contains(line, "] ");
    if (!is_command && !is_progress && !line.starts_with("FAILED: ")) lines.push_back(line);
    is_command = line.starts_with("FAILED: ");
  }
  constexpr size_t kLastLines = 10;
  const bool has_error = contains_any(output, {"rror: ", "undefined reference"});
  std::string text;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (has_error || index + kLastLines >= lines.size()) text.append(lines[index]) += '\n';
  }
  return has_error ? first_errors(text) : text;
}

}  // namespace harness::build
