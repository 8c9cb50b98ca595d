#pragma once

#include <string_view>

/// How the parts of the run-time library are recognised.
namespace harness {

inline constexpr std::string_view kStartUpLibrary = "start-up files";

/// "libc", "libm", "libgcc", "libstdc++" or kStartUpLibrary for the full path of one of their
/// sources; empty for any other.
std::string_view runtime_library_of_source(std::string_view path);

/// The same for the bare name of a source or an object, as a symbol table has it.
std::string_view runtime_library_of_file(std::string_view name);

/// What a symbol's name suggests.
enum class NameClass {
  Ordinary,
  StartUp,   ///< it is in the files that the compiler links into every program
  Standard,  ///< ISO C or POSIX has it
  Reserved,  ///< it begins with an underscore, or is in a namespace of the C++ library
  Either,    ///< a stub that newlib asks of a board, or a template of the C++ library
};
NameClass class_of_name(std::string_view symbol);

}  // namespace harness
