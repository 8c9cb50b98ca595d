#include "harness/build/resources.hpp"

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"

namespace harness::build {

std::string resource_folder() {
  std::string folder = folder_of(installed_data("harness"));
  if (file_exists(folder + "/harness/harness.h")) return folder;
  throw Error("harness's headers and boards are missing from " + quote(folder),
              "build or install harness again");
}

std::string boards_folder() { return resource_folder() + "/backends/boards"; }

}  // namespace harness::build
