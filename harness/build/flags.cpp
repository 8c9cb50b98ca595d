#include "harness/build/flags.hpp"

#include <algorithm>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::build {
namespace {

bool is_for_linker(std::string_view flag) {
  if (!flag.starts_with('-')) {
    return flag.ends_with(".a") || flag.ends_with(".o") || flag.ends_with(".so");
  }
  return starts_with_any(flag, {"-l", "-L", "-Wl,", "-T", "-Xlinker", "-static", "-fuse-ld="}) ||
         is_among(flag, {"-nostartfiles", "-nostdlib", "-pie", "-no-pie", "-rdynamic", "-s"});
}

/// The flags that pass `test`, each with the word that is its value, if it has one. `test` sees
/// "-D NAME" as "-DNAME", and "--sysroot FOLDER" as "--sysroot=".
template <typename Test>
Words select(const Words& flags, Test test) {
  Words selected;
  for (size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    const bool takes_equals = is_among(flag, {"--sysroot", "-specs", "--specs"});
    const bool has_value =
        index + 1 < flags.size() &&
        (takes_equals || is_among(flag, {"-D", "-I", "-l", "-L", "-T", "-Xlinker", "-Xclang",
                                         "-mllvm", "-target"}));
    const std::string value = has_value ? flags[++index] : "";
    if (!test(takes_equals ? flag + "=" : flag == "-D" ? flag + value : flag)) continue;
    selected.push_back(flag);
    if (has_value) selected.push_back(value);
  }
  return selected;
}

/// The same text for flags that exclude each other; empty for any other flag.
std::string_view kind_of(std::string_view flag) {
  if (flag == "-marm" || flag == "-mthumb") return "-marm";
  if (flag == "-mhard-float" || flag == "-msoft-float") return "-mfloat-abi=";
  for (const std::string_view prefix : {"-mcpu=", "-march=", "-mfpu=", "-mfloat-abi=", "-mabi="}) {
    if (flag.starts_with(prefix)) return prefix;
  }
  return "";
}

void drop_kind(Words& flags, std::string_view kind) {
  std::erase_if(flags, [&](const std::string& flag) { return kind_of(flag) == kind; });
}

}  // namespace

std::optional<Language> language_of(std::string_view path) {
  const std::string_view suffix = path.substr(std::min(path.rfind('.'), path.size()));
  if (suffix == ".c") return Language::C;
  if (is_among(suffix, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"})) return Language::Cpp;
  if (is_among(suffix, {".s", ".S"})) return Language::Assembly;
  return std::nullopt;
}

Words split_words(std::string_view text, const std::string& option) {
  Words words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (open_quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = index + 1 < text.size() ? text[index + 1] : '\0';
    const bool escapes =
        open_quote == 0 ? next != 0 : open_quote == '"' && (next == '"' || next == '\\');
    if (letter == '\\' && escapes) {
      words.back() += text[++index];
    } else if (open_quote == 0 ? letter == '"' || letter == '\'' : letter == open_quote) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (open_quote == 0) return words;
  throw Error("a quote is not closed in " + option + " " + quote(text),
              "close it, or put a backslash before it");
}

std::string parse_level(std::string_view text) {
  std::string level = lower_case(trim(text));
  if (level.starts_with('-')) level.erase(0, 1);
  if (level.starts_with('o')) level.erase(0, 1);
  if (is_among(level, {"0", "1", "2", "3", "s", "z", "g", "fast"})) return "-O" + level;
  throw Error("bad value " + quote(text) + " for --opt",
              "give O0, O1, O2, O3, Os, Oz, Og or Ofast; other flags go in --variant");
}

std::optional<std::string> last_value(const Words& flags, std::string_view prefix) {
  for (size_t index = flags.size(); index-- > 0;) {
    if (flags[index].starts_with(prefix)) return flags[index].substr(prefix.size());
  }
  return std::nullopt;
}

bool describes_machine(std::string_view flag) { return !kind_of(flag).empty(); }

bool replaces_fpu(const Words& flags, const Words& later) {
  const std::optional<std::string> core = last_value(flags, "-mcpu=");
  const std::optional<std::string> new_core = last_value(later, "-mcpu=");
  if (!core) return false;
  if (new_core && new_core != core) return true;
  const std::string architecture = last_value(later, "-march=").value_or("");
  const std::string extensions =
      architecture.substr(std::min(architecture.find('+'), architecture.size()));
  return starts_with_any(architecture, {"armv6-m", "armv6s-m", "armv7-m", "armv8-m.base"}) ||
         contains_any(extensions, {"fp", "simd", "neon", "mve", "crypto"});
}

void override_flags(Words& flags, const Words& later) {
  if (replaces_fpu(flags, later)) drop_kind(flags, "-mfpu=");
  if (last_value(later, "-mcpu=") || last_value(later, "-march=")) {
    for (const char* const kind : {"-mcpu=", "-march="}) drop_kind(flags, kind);
  }
  for (const std::string& flag : later) {
    if (describes_machine(flag)) drop_kind(flags, kind_of(flag));
    flags.push_back(flag);
  }
}

std::string core_in(const Words& flags) {
  for (const std::string_view prefix : {"-mtune=", "-mcpu=", "-march="}) {
    const std::string value = last_value(flags, prefix).value_or("");
    // These name an instruction set, or whatever the host is.
    if (value.empty() || starts_with_any(value, {"arm", "rv", "x86-64", "generic", "native"})) {
      continue;
    }
    return without_extensions(value);
  }
  return "";
}

Words for_compiling(const Words& flags, Language language) {
  return select(flags, [&](std::string_view flag) {
    if (!flag.starts_with("-std=")) return !is_for_linker(flag);
    return language == (contains(flag, "++") ? Language::Cpp : Language::C);
  });
}

Words for_linker_only(const Words& flags) { return select(flags, is_for_linker); }

Words for_macros(const Words& flags) {
  return select(flags, [](std::string_view flag) {
    return starts_with_any(flag, {"-m", "-D", "--target=", "-target", "-specs=", "--specs="});
  });
}

Words for_compiler(const Words& flags, bool is_clang) {
  return select(flags, [&](std::string_view flag) {
    return !(is_clang ? starts_with_any(flag, {"-specs=", "--specs="})
                      : starts_with_any(flag, {"--target=", "-target"}));
  });
}

Words for_abi(const Words& flags) {
  return select(flags, [](std::string_view flag) {
    return starts_with_any(flag,
                           {"-specs=", "--specs=", "--sysroot=", "--target=", "-DHARNESS_"}) ||
           is_among(flag, {"-m32", "-fshort-enums", "-fno-short-enums", "-target"});
  });
}

}  // namespace harness::build
