#pragma once

#include <functional>
#include <string>

#include "harness/build/recipe.hpp"

namespace harness::build {

/// Which compiler and linker serve a recipe, and with which of its flags and its target's.
class Commands {
 public:
  using Examine = std::function<Compiler(const std::string& name)>;

  /// Throws Error if a compiler is missing, or if the flags cannot work on the target.
  Commands(const Recipe& recipe, const Examine& examine, const Workspace& workspace);

  [[nodiscard]] const Compiler& compiler() const { return compiler_; }
  [[nodiscard]] const Vectors& vectors() const { return vectors_; }

  /// That of the whole program, and the compiler for it.
  [[nodiscard]] Language language() const { return language_; }
  [[nodiscard]] const std::string& compiler_name() const;

  /// The target's and the user's.
  [[nodiscard]] Words all_flags() const;

  /// The compiler, or the driver that links, with the target's flags.
  [[nodiscard]] Words compiler_command(Language language) const;
  [[nodiscard]] Words linker_command(Language language) const;

  /// The user's other flags, as far as that program knows them.
  [[nodiscard]] Words user_flags_for_compiler() const { return compiler_flags(user_flags_); }
  [[nodiscard]] Words user_flags_for_linker() const;

  /// What follows the objects: libraries, and the linker's own options.
  [[nodiscard]] Words link_flags(Language language) const;

 private:
  void choose_compilers(const Examine& examine);
  void take_user_flags();
  [[nodiscard]] Words library_abi_flags() const;
  [[nodiscard]] Words compiler_flags(const Words& flags) const;
  [[nodiscard]] Words bare_clang_flags(Language language) const;

  const Recipe& recipe_;
  const Target& target_;
  const Workspace& workspace_;
  Words flags_;       // for every object
  Words user_flags_;  // the rest of the recipe's
  Vectors vectors_;
  Language language_ = Language::C;
  Compiler compiler_;
  Compiler linker_;
  bool uses_gcc_libraries_ = false;
};

}  // namespace harness::build
