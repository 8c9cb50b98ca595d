#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/base/workspace.hpp"

/// What harness must understand of a compiler's command line.
namespace harness::build {

enum class Language { C, Cpp, Assembly };

/// By the suffix, as GCC decides; nothing for any other file.
std::optional<Language> language_of(std::string_view path);

/// Splits at white space. Quotes group and a backslash escapes, as in a shell; nothing is expanded.
/// Throws Error, naming `option`, for a quote that is not closed.
Words split_words(std::string_view text, const std::string& option);

/// "-O3" for "O3", "-O3" or "3". Throws Error for anything else.
std::string parse_level(std::string_view text);

/// What follows `prefix` in the last flag that starts with it.
std::optional<std::string> last_value(const Words& flags, std::string_view prefix);

/// Whether a flag chooses the core, the instruction set or the calling convention.
bool describes_machine(std::string_view flag);

/// Whether `flags` name a core, and `later` another or an architecture that settles the FPU.
bool replaces_fpu(const Words& flags, const Words& later);

/// Appends `later`, whose flags replace those of the same kind: core or architecture, FPU, ABI, and
/// ARM or Thumb. GCC cannot be left to take the last, since it chooses its libraries by all of
/// them.
void override_flags(Words& flags, const Words& later);

/// "cortex-a53" for "cortex-a53+crc+nofp".
inline std::string without_extensions(const std::string& cpu) {
  return cpu.substr(0, cpu.find('+'));
}

/// The core that the flags tune for, without extensions; empty if they name none.
std::string core_in(const Words& flags);

/// Without the linker's flags, and without a -std for another language.
Words for_compiling(const Words& flags, Language language);

/// Libraries, their folders and the linker's own options.
Words for_linker_only(const Words& flags);

/// The flags that can change the predefined macros, and none that would write a file.
Words for_macros(const Words& flags);

/// Drops the flags that only the other of GCC and Clang knows, for a build that uses both.
Words for_compiler(const Words& flags, bool is_clang);

/// The flags on which all objects of a program must agree, besides those that describe the machine.
Words for_abi(const Words& flags);

}  // namespace harness::build
