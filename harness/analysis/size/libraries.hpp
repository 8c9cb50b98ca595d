#pragma once

#include <string_view>

#include "harness/result/size_detail.hpp"

/// Code that is not the user's, by where its sources, objects and archives lie.
namespace harness {

inline constexpr std::string_view kHarnessLibrary = "harness";

struct Library {
  std::string_view name;  ///< empty for the user's own code
  Owner owner = Owner::User;
};

/// For the path of a source, as full as it is known.
Library library_of_source(std::string_view path);

/// For the path of an archive or an object in a map.
Library library_of_input(std::string_view path);

/// Takes from the user what only a file's name or a symbol shows to be a vendor's or harness's.
void assign_by_names(SizeDetail& detail);

}  // namespace harness
