#include "harness/cli/size/size_inputs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "harness/analysis/size/function_list.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/binary/map/link_map.hpp"

namespace harness::cli {

InputKind kind_of_input(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
      ::access(path.c_str(), R_OK) == 0) {
    if (is_object_file(path)) return InputKind::Object;
    const std::string text = read_text_file(path, "name an ELF file, a map, a result or a table");
    if (trim(text).starts_with('{')) return InputKind::Result;
    if (is_link_map(text)) return InputKind::Map;
    if (is_function_table(text)) return InputKind::Table;
  }
  const std::string name = lower_case(path);
  if (name.ends_with(".map")) return InputKind::Map;
  return name.ends_with(".csv") || name.ends_with(".tsv") ? InputKind::Table : InputKind::Object;
}

SizeDetail read_table_file(const std::string& path) {
  return read_function_table(read_text_file(path, "name a CSV file of functions"), path);
}

}  // namespace harness::cli
