#pragma once

#include <string>
#include <string_view>

namespace harness {

/// A compiler names a copy or a piece of function `f` as `f.SUFFIX`.
enum class CloneKind {
  Whole,     ///< the function itself or a specialised copy: `f`, `f.constprop.0`, `f.isra.0`
  Part,      ///< its body without the early exits, which callers may enter directly: `f.part.0`
  Outlined,  ///< a parallel region that OpenMP's threads run: `f._omp_fn.0`
  Cold,      ///< unlikely blocks, reached by a jump from the rest: `f.cold`
  Resolver,  ///< code that picks a copy at load time and is no part of the function
};
CloneKind clone_kind(std::string_view symbol);

/// `symbol` without a clone's suffix.
std::string_view parent_symbol(std::string_view symbol);

/// Whether it is a linker's stub for a branch that is too far or changes the instruction set, as
/// GNU ld and lld name them.
bool is_veneer(std::string_view name);

/// Whether a local symbol of no size is a compiler's name for a place inside a function: `.L3`,
/// TI's `$C$L3` or IAR's `??main_3`. The last two have the type of a function.
bool is_compiler_label(std::string_view name);

/// The C++ signature, or `symbol` itself if it is not mangled.
std::string demangle(std::string_view symbol);

/// The name that a programmer would call the function by: "ns::f" for "int ns::f<int>(int) const".
std::string plain_name(std::string_view symbol);

/// Whether `name` asks for `symbol`. It may be the symbol, that of its parent, or the C++ name
/// with or without template arguments and parameters.
bool names_symbol(std::string_view name, std::string_view symbol);

}  // namespace harness
