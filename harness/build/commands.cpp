#include "harness/build/commands.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/build/bare_clang.hpp"
#include "harness/build/target_choice.hpp"

namespace harness::build {
namespace {

const std::string& driver(const Compiler& compiler, Language language) {
  const std::string& name = language == Language::Cpp ? compiler.cpp : compiler.c;
  require_compiler(name);
  return name;
}

}  // namespace

Commands::Commands(const Recipe& recipe, const Examine& examine, const Workspace& workspace)
    : recipe_(recipe),
      target_(*recipe.target),
      workspace_(workspace),
      flags_(target_flags(target_)) {
  for (const std::string& source : recipe.sources) {
    if (language_of(source) == Language::Cpp) language_ = Language::Cpp;
  }
  choose_compilers(examine);
  take_user_flags();
}

const std::string& Commands::compiler_name() const { return driver(compiler_, language_); }

void Commands::choose_compilers(const Examine& examine) {
  // For C++ the package to name is that of g++, which brings gcc. A project may need either.
  const auto find = [&](std::string name) {
    const size_t at = name.rfind("gcc");
    if ((language_ == Language::Cpp || recipe_.project) && at != std::string::npos &&
        !find_program(name) && !contains(name, "/")) {
      name.replace(at, 3, "g++");
    }
    return examine(name);
  };
  const std::string name = compiler_for(recipe_.compiler, target_);
  compiler_ = linker_ = find(name);
  if (!compiler_.is_clang && !builds_for(compiler_.triplet, target_)) {
    throw Error(quote(name) + " builds for " + compiler_.triplet + ", not for " + target_.name,
                "name a compiler for that target, or drop it from --target");
  }
  if (!compiler_.is_clang) return;
  if (is_bare_metal(target_)) {
    linker_ = find(compiler_for("gcc", target_));
    uses_gcc_libraries_ = true;
  } else if (!builds_for(compiler_.triplet, target_)) {
    flags_.insert(flags_.begin(), "--target=" + target_.triplet);
  }
}

Words Commands::all_flags() const {
  Words flags = flags_;
  append(flags, user_flags_);
  return flags;
}

/// Flags that describe the machine join the target's, since harness's own code needs them too.
void Commands::take_user_flags() {
  Words machine;
  for (const std::string& flag : recipe_.flags) {
    (describes_machine(flag) ? machine : user_flags_).push_back(flag);
  }
  override_flags(flags_, machine);
  const Words all = all_flags();
  const auto is_for_machine = [](const std::string& flag) { return flag.starts_with("-m"); };
  if (std::ranges::none_of(recipe_.flags, is_for_machine) && target_.flags.empty()) return;

  const bool is_arm = target_.elf_machine == EM_ARM;
  Words query = flags_;
  append(query, uses_gcc_libraries_ ? library_abi_flags() : for_macros(user_flags_));
  if (is_arm) override_flags(query, {"-mfloat-abi=softfp"});
  query = for_compiling(query, Language::C);
  query.insert(query.begin(), driver(linker_, Language::C));
  const Macros macros = predefined_macros(query, workspace_);
  check_machine(target_, macros);
  vectors_ = vectors_for(macros, all);
  if (is_arm) {
    const std::string triplet =
        compiler_.is_clang ? last_value(all, "--target=").value_or("") : compiler_.triplet;
    override_flags(flags_, float_abi_for(target_, triplet, macros, flags_, machine));
  }
  // Clang must know the core too.
  if (uses_gcc_libraries_) predefined_macros(compiler_command(Language::C), workspace_);
}

/// The user's flags that GCC needs to choose its libraries for a build by Clang.
Words Commands::library_abi_flags() const { return for_compiler(for_abi(user_flags_), false); }

/// The user's flags for the compiler itself.
Words Commands::compiler_flags(const Words& flags) const {
  return uses_gcc_libraries_ ? for_compiler(flags, true) : flags;
}

Words Commands::bare_clang_flags(Language language) const {
  Words gcc = {driver(linker_, language)};
  append(gcc, for_compiling(flags_, language));
  append(gcc, library_abi_flags());
  Words flags = gcc_header_flags(gcc, target_, language, workspace_);
  append(flags, compiler_flags(flags_));
  return flags;
}

Words Commands::compiler_command(Language language) const {
  Words words = {driver(compiler_, language)};
  append(words, for_compiling(uses_gcc_libraries_ ? bare_clang_flags(language) : flags_, language));
  return words;
}

Words Commands::linker_command(Language language) const {
  Words words = {driver(linker_, language)};
  append(words, for_compiling(flags_, language));
  if (linker_.is_clang) words.emplace_back("-Qunused-arguments");
  if (!uses_gcc_libraries_) return words;
  append(words, library_abi_flags());
  append(words, lto_link_flags(compiler_.c, all_flags(), workspace_));
  return words;
}

Words Commands::user_flags_for_linker() const {
  return uses_gcc_libraries_ ? Words{} : for_compiling(user_flags_, language_);
}

Words Commands::link_flags(Language language) const {
  Words flags = for_linker_only(user_flags_);
  append(flags, for_linker_only(flags_));
  append(flags, target_.link_flags);
  if (language == Language::Cpp && linker_.c == linker_.cpp) flags.emplace_back("-lstdc++");
  return flags;
}

}  // namespace harness::build
