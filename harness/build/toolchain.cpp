#include "harness/build/toolchain.hpp"

#include <algorithm>
#include <array>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/build/resources.hpp"
#include "harness/result/json/target_file.hpp"

namespace harness::build {
namespace {

constexpr std::string_view kInstall = "install it with: sudo apt-get install ";

struct Drivers {
  std::string_view c;
  std::string_view cpp;
};
constexpr std::array<Drivers, 3> kDrivers = {{{"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}}};

/// A name that follows no known pattern serves both languages.
Compiler both_names(const std::string& name) {
  const size_t start = name.size() - file_name(name).size();
  for (const Drivers& drivers : kDrivers) {
    for (const std::string_view driver : {drivers.cpp, drivers.c}) {
      const size_t at = name.find(driver, start);
      if (at == std::string::npos || (at != start && name[at - 1] != '-')) continue;
      const std::string rest = name.substr(at + driver.size());
      if (!rest.empty() && !rest.starts_with('-')) continue;
      return {name.substr(0, at).append(drivers.c) + rest,
              name.substr(0, at).append(drivers.cpp) + rest};
    }
  }
  return {name, name};
}

std::string compiler_remedy(const std::string& name) {
  if (contains(name, "/")) return "check its path";
  if (name.starts_with("arm-none-eabi-")) return std::string(kInstall) + "gcc-arm-none-eabi";
  if (name.starts_with("clang")) return std::string(kInstall) + both_names(name).c;
  const size_t driver = std::min(name.find("gcc"), name.find("g++"));
  if (driver == std::string::npos) return "check its name, or start with a flag such as -O3";
  std::string package = name.substr(driver);
  if (driver > 0) package += "-" + name.substr(0, driver - 1);
  std::replace(package.begin(), package.end(), '_', '-');
  return std::string(kInstall) + package;
}

}  // namespace

void require_compiler(const std::string& name) {
  if (find_program(name)) return;
  throw Error("the compiler " + quote(name) + " was not found", compiler_remedy(name));
}

Compiler examine_compiler(const std::string& name, const Workspace& workspace) {
  require_compiler(name);
  Compiler compiler = both_names(name);
  // A wrapper may exist under one name only.
  if (!find_program(compiler.c)) compiler.c = name;
  const auto ask = [&](const char* query) {
    std::string answer;
    const Outcome outcome = workspace.run({.arguments = {name, query},
                                           .variables = {"LC_ALL=C"},
                                           .on_output = [&](auto bytes) { answer += bytes; },
                                           .timeout = std::chrono::minutes(1)});
    if (outcome.status == 0 && !trim(answer).empty()) {
      return std::string(split(trim(answer), '\n').front());
    }
    throw Error(quote(name) + " does not answer " + query + " as GCC and Clang do",
                "name one of those");
  };
  compiler.triplet = ask("-dumpmachine");
  compiler.version = ask("--version");
  compiler.is_clang = contains(compiler.version, "clang");
  const int major = parse_number<int>(split(ask("-dumpversion"), '.').front()).value_or(0);
  compiler.maps_paths = major >= (compiler.is_clang ? 10 : 8);
  return compiler;
}

bool is_plain_gcc(const std::string& name) {
  const std::string c = both_names(name).c;
  return c == "gcc" || c == "cc" || c.starts_with("gcc-");
}

std::string compiler_for(const std::string& name, const Target& target) {
  if (name.empty() && !target.compiler.empty()) return target.compiler;
  if (!name.empty() && !is_plain_gcc(name)) return name;
  std::string plain = name.empty() ? "gcc" : name;
  if (host_target() != nullptr && target.triplet == host_target()->triplet) return plain;
  const std::string c = both_names(plain).c;
  return target.triplet + "-" + (c == "cc" ? "gcc" : c);
}

std::string library_remedy(const Target& target, Language language) {
  const bool is_cpp = language == Language::Cpp;
  std::string packages;
  if (target.triplet == "arm-none-eabi") {
    packages =
        is_cpp ? "libstdc++-arm-none-eabi-newlib (in releases without it, libstdc++-arm-none-eabi)"
               : "libnewlib-arm-none-eabi (in releases without it, picolibc-arm-none-eabi)";
  } else if (is_bare_metal(target)) {
    packages = "picolibc-aarch64-linux-gnu";
    if (is_cpp) packages += " g++-aarch64-linux-gnu";
  } else if (host_target() != nullptr && target.triplet == host_target()->triplet) {
    packages = is_cpp ? "libc6-dev g++" : "libc6-dev";
  } else {
    packages = "libc6-dev-" + target.debian_arch + "-cross";
    if (is_cpp) packages += " g++-" + target.triplet;
    std::replace(packages.begin(), packages.end(), '_', '-');
  }
  return std::string(kInstall) + packages;
}

bool has_headers(const Words& compiler, Language language, const Workspace& workspace) {
  const bool is_cpp = language == Language::Cpp;
  Words arguments = compiler;
  append(arguments, {"-E", "-x", is_cpp ? "c++" : "c", "-include", is_cpp ? "cstdio" : "stdio.h",
                     "/dev/null"});
  return workspace.run({.arguments = arguments, .on_output = [](auto) {}}).status == 0;
}

Words target_flags(const Target& target) {
  Words flags;
  if (is_bare_metal(target)) flags = read_board_flags(boards_folder(), base_name(target)).compile;
  override_flags(flags, target.flags);
  return flags;
}

}  // namespace harness::build
