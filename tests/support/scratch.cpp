#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "harness/base/error.hpp"

namespace harness::test {

namespace fs = std::filesystem;

std::string source_path(const std::string& relative) { return HARNESS_SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return HARNESS_BINARY_DIR "/" + relative; }

Scratch::Scratch() : folder_(fs::temp_directory_path() / "harness-test-XXXXXX") {
  if (::mkdtemp(folder_.data()) == nullptr) throw_system_error("make a temporary folder");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view contents) const {
  std::string file = path(name);
  fs::create_directories(fs::path(file).parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string Scratch::write_executable(const std::string& name, std::string_view contents) const {
  std::string file = write(name, contents);
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  return file;
}

}  // namespace harness::test
