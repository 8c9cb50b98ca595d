#include "harness/build/project/scripts.hpp"

#include <fmt/format.h>

#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"

namespace harness::build {
namespace {

constexpr std::string_view kCompilerScript = R"sh(#!/bin/sh
# Written by harness: the compiler, with the target's flags first and the user's last.
step=query output= previous= has_script= has_source=
for word; do
  case $previous in
    -Xlinker) ;;
    -o) output=$word ;;
    *) case $word in
      -c | -S | -E | -M | -MM | -r | -fsyntax-only) step=compile ;;
      -shared) [ $step = compile ] || step=library ;;
      -T* | -Wl,-T* | -Wl,--script*) has_script=1 ;;
      -*) ;;
      *) [ $step != query ] || step=program
        case $word in
          *.c | *.cc | *.cpp | *.cxx) has_source=1 ;;
          /*) ;;
          # The project may have switched its RPATH off, and an installed library would be loaded.
          *.so | *.so.[0-9]*) word=./$word
            [ ! -f "$word" ] || set -- -Xlinker "-rpath=$PWD/${{word%/*}}" "$@" ;;
        esac ;;
    esac ;;
  esac
  previous=$word
done
[ $step != query ] || exec {compiler} "$@"
[ -z "${log}" ] || printf '%s\n' "$*" >>"${log}"
if [ -p "${jobs}" ]; then
  exec 9<>"${jobs}"
  read -r word <&9
  trap 'echo >&9' EXIT
  trap 'exit 143' HUP INT TERM
fi
if [ $step = compile ]; then
  {launcher}{compiler} "$@" {flags}
  exit
fi
{filter}if [ $step = library ]; then
  {linker} "-Wl,-soname,${{output##*/}}" "$@" {link_flags}
elif [ -n "$has_script" ]; then
  {linker} "$@" {link_flags} {static}
else
  {linker} "$@" {link_flags} {static} {board}
fi
)sh";

/// On bare metal GCC links what Clang has compiled, and knows none of its flags.
constexpr std::string_view kFilterForGcc = R"sh(if [ -n "$has_source" ]; then
  echo "{0}Clang cannot compile and link firmware in one step; build with GCC, or compile with -c" >&2
  exit 1
fi
for word; do
  shift
  case $word in
    -flto*) {1} && continue
      echo "{0}the project asks Clang for LTO on bare metal; give --flags=-flto or -fno-lto" >&2
      exit 1 ;;
    -Wl,*) ;;
    -W* | -f* | -Q* | -O* | --target=*) continue ;;
  esac
  set -- "$@" "$word"
done
)sh";

std::string shell_words(const Words& words) { return join(transformed(words, shell_quote), " "); }

Words library_folders_of(const Setting& setting) {
  Words folders;
  for (const std::string& prefix : setting.prefixes) {
    for (const std::string& name : Words{"/lib/" + setting.target->triplet, "/lib", "/lib64"}) {
      if (file_exists(prefix + name)) folders.push_back(prefix + name);
    }
  }
  return folders;
}

std::string compiler_script(const Setting& setting, const Toolchain::Driver& driver) {
  if (!driver.obstacle.empty()) {
    return fmt::format("#!/bin/sh\necho {} >&2\nexit 1\n",
                       shell_quote(std::string(kRefusal) + driver.obstacle));
  }
  const Toolchain& toolchain = setting.toolchain;
  Words flags = driver.flags;
  append(flags, setting.flags);
  for (const std::string& prefix : setting.prefixes) {
    if (file_exists(prefix + "/include")) append(flags, {"-isystem", prefix + "/include"});
  }
  const bool has_own_linker = driver.linker.front() != driver.compiler.front();
  Words link_flags = has_own_linker ? Words{} : flags;
  link_flags.emplace_back("-xnone");
  append(link_flags, driver.link_flags);
  Words folders = library_folders_of(setting);
  for (const std::string& folder : folders) link_flags.push_back("-L" + folder);
  if (!setting.command.empty()) folders.push_back(library_links(setting.folder));
  if (!is_bare_metal(*setting.target) && !setting.is_static) {
    for (const std::string& folder : folders) append(link_flags, {"-Xlinker", "-rpath=" + folder});
  }
  const bool knows_of_lto = last_value(flags, "-flto") || is_among("-fno-lto", flags);
  // Any change has a command build everything again, which ccache makes quick.
  const bool uses_ccache = !setting.command.empty() && find_program("ccache");
  return fmt::format(
      kCompilerScript, fmt::arg("compiler", shell_words(driver.compiler)),
      fmt::arg("launcher", uses_ccache ? "ccache " : ""), fmt::arg("flags", shell_words(flags)),
      fmt::arg("filter", has_own_linker ? fmt::format(kFilterForGcc, kRefusal, knows_of_lto) : ""),
      fmt::arg("linker", shell_words(driver.linker)),
      fmt::arg("link_flags", shell_words(link_flags)),
      fmt::arg("static", setting.is_static ? "-static" : ""),
      fmt::arg("board", shell_words(toolchain.board)), fmt::arg("log", kLogVariable),
      fmt::arg("jobs", kJobsVariable));
}

std::string run_script(const Setting& setting) {
  const Target& target = *setting.target;
  std::string text =
      "#!/bin/sh\n# Written by harness: runs its arguments in the build's environment.\n"
      "unset CFLAGS CXXFLAGS CPPFLAGS ASMFLAGS LDFLAGS MAKEFLAGS MAKELEVEL DESTDIR CLICOLOR_FORCE\n"
      "unset CMAKE_BUILD_TYPE CMAKE_TOOLCHAIN_FILE GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE\n";
  const auto set = [&](const std::string& name, const std::string& value) {
    text += fmt::format("export {}={}\n", name, shell_quote(value));
  };
  Words packages = transformed(library_folders_of(setting),
                               [](const std::string& folder) { return folder + "/pkgconfig"; });
  for (const std::string& prefix : setting.prefixes)
    packages.push_back(prefix + "/share/pkgconfig");
  if (is_cross(target)) {
    text +=
        "unset CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH CMAKE_PREFIX_PATH "
        "PKG_CONFIG_PATH\n";
    if (!is_bare_metal(target))
      append(packages, {"/usr/lib/" + target.triplet + "/pkgconfig", "/usr/share/pkgconfig"});
    packages.push_back("/usr/" + target.triplet + "/lib/pkgconfig");
    set("PKG_CONFIG_LIBDIR", join(packages, ":"));
  } else if (!packages.empty()) {
    text += fmt::format("export PKG_CONFIG_PATH={}\"${{PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}}\"\n",
                        shell_quote(join(packages, ":")));
  }
  set("LC_MESSAGES", "C");
  set("LANGUAGE", "C");
  set("GIT_CEILING_DIRECTORIES", setting.folder);
  set("GIT_TERMINAL_PROMPT", "0");
  if (!setting.command.empty()) {
    // In MAKEFLAGS they also override a Makefile that sets them itself.
    std::string overrides;
    for (const auto& [name, tool] : tools_of(setting)) {
      set(name, tool);
      overrides += fmt::format(" {}={}", name, tool);
    }
    // Make would clean and build at the same time.
    const std::string jobs =
        contains(setting.command, "clean") ? "" : fmt::format("-j${{{}:-1}} ", kJobCountVariable);
    text += fmt::format("export MAKEFLAGS=\"{}--\"{}\n", jobs, shell_quote(overrides));
    // They would replace the defaults of a Makefile, so only a command that asks for them gets
    // them.
    const std::string level = "-O" + last_value(setting.toolchain.flags, "-O").value_or("2");
    for (const std::string name : {"CFLAGS", "CXXFLAGS"}) {
      if (contains_any(setting.command, Words{"$" + name, "${" + name})) set(name, level);
    }
    if (is_cross(target)) set("LD", target.triplet + "-ld");
    set("HARNESS_TARGET", target.name);
    set("HARNESS_TRIPLET", target.triplet);
    set("CCACHE_DIR", setting.folder + "/ccache");
    set("CCACHE_MAXSIZE", "500M");
  } else {
    text += "unset CC CXX ASM\n";
    // ExternalProject does not hand the compilers on to the projects that it configures.
    if (!is_cross(target) || !setting.may_build_tools)
      set("CMAKE_TOOLCHAIN_FILE", setting.folder + "/toolchain.cmake");
  }
  return text + "exec \"$@\" 2>&1\n";
}

}  // namespace

Words overriding(const Words& macros) {
  Words flags;
  for (const std::string& macro : macros)
    append(flags, {"-U" + std::string(between(macro, "-D", "=(")), macro});
  return flags;
}

bool is_cross(const Target& target) {
  return is_bare_metal(target) || host_target() == nullptr ||
         target.triplet != host_target()->triplet;
}

std::map<std::string, std::string> tools_of(const Setting& setting) {
  // Build systems tell the kind of compiler, and find its other tools, by its name.
  const std::string c = file_name(setting.toolchain.c.compiler.front());
  const std::string cpp = file_name(setting.toolchain.cpp.compiler.front());
  std::map<std::string, std::string> tools = {
      {"CC", setting.folder + "/bin/" + c},
      {"CXX", setting.folder + "/bin/" + (cpp == c ? "c++" : cpp)}};
  for (const std::string name : {"AR", "RANLIB", "NM", "OBJCOPY", "OBJDUMP", "STRIP"}) {
    const std::string prefix = is_cross(*setting.target) ? setting.target->triplet + "-" : "";
    if (const auto path = find_program(prefix + lower_case(name))) tools[name] = *path;
  }
  return tools;
}

std::map<std::string, std::string> scripts_of(const Setting& setting) {
  const std::map<std::string, std::string> tools = tools_of(setting);
  return {{tools.at("CC"), compiler_script(setting, setting.toolchain.c)},
          {tools.at("CXX"), compiler_script(setting, setting.toolchain.cpp)},
          {setting.folder + "/run", run_script(setting)}};
}

}  // namespace harness::build
