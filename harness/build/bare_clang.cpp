#include "harness/build/bare_clang.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::build {
namespace {

/// The C and C++ libraries' folders in the output of `gcc -E -v`, without GCC's own headers.
Words library_folders(std::string_view listing) {
  Words folders;
  bool in_list = false;
  for (const std::string_view line : split(listing, '\n')) {
    if (!line.starts_with(' ')) in_list = line.starts_with("#include <...>");
    if (!in_list || !line.starts_with(' ')) continue;
    const std::string folder = real_path(std::string(trim(line))).value_or("");
    const bool is_gccs = file_exists(folder + "/arm_acle.h") || folder.ends_with("/include-fixed");
    if (!folder.empty() && !is_gccs) folders.push_back(folder);
  }
  return folders;
}

bool asks_for_lto(const Words& flags) {
  const auto last = std::find_if(flags.rbegin(), flags.rend(), [](const std::string& flag) {
    return flag == "-fno-lto" || flag.starts_with("-flto");
  });
  return last != flags.rend() && *last != "-fno-lto";
}

/// The linker knows only numbers. -Os and -Oz reach it as attributes of each function.
char lto_level(const Words& flags) {
  const std::string level = last_value(flags, "-O").value_or("2");
  if (level == "s" || level == "z") return '2';
  if (level.empty() || level == "g") return '1';
  return std::min(level.front(), '3');
}

}  // namespace

Words gcc_header_flags(Words gcc, const Target& target, Language language,
                       const Workspace& workspace) {
  append(gcc, {"-E", "-v", "-x", language == Language::Cpp ? "c++" : "c", "/dev/null"});
  // Its output must not land in the midst of the list.
  const Outcome outcome =
      workspace.run({.arguments = gcc, .variables = {"LC_ALL=C"}, .on_output = [](auto) {}});
  Words flags = {"--target=" + target.triplet, "-nostdlibinc"};
  if (target.bits == 32) flags.emplace_back("-fshort-enums");
  for (const std::string& folder : library_folders(outcome.messages)) {
    append(flags, {"-isystem", folder});
  }
  return flags;
}

Words lto_link_flags(const std::string& clang, const Words& flags, const Workspace& workspace) {
  if (!asks_for_lto(flags)) return {};
  const Outcome resources = workspace.run({.arguments = {clang, "-print-resource-dir"}});
  const std::string plugin = std::string(trim(resources.messages)) + "/../../LLVMgold.so";
  if (!file_exists(plugin)) {
    throw Error("-flto on bare metal needs LLVMgold.so, which " + quote(clang) + " lacks",
                "install it (Debian: llvm-VERSION-linker-tools), or drop -flto");
  }
  Words options = {std::string("O") + lto_level(flags), "-function-sections", "-data-sections"};
  if (const auto cpu = last_value(flags, "-mcpu=")) {
    options.push_back("mcpu=" + without_extensions(*cpu));
  }
  Words link = {"-fno-use-linker-plugin", "-Xlinker", "-plugin", "-Xlinker", plugin};
  for (const std::string& option : options) link.push_back("-Wl,-plugin-opt=" + option);
  return link;
}

}  // namespace harness::build
