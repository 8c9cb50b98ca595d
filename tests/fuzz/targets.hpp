#pragma once

#include <string>
#include <string_view>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"

/// Each target takes any bytes, and may throw Error. Anything else that goes wrong is a finding.
namespace harness::fuzz {

void fuzz_elf(std::string_view bytes);
void fuzz_dwarf(std::string_view bytes);
void fuzz_size(std::string_view bytes);
void fuzz_code(std::string_view bytes);
void fuzz_stack(std::string_view bytes);
void fuzz_rewrite(std::string_view bytes);

void fuzz_wire(std::string_view bytes);
void fuzz_probes(std::string_view bytes);
void fuzz_result(std::string_view bytes);
void fuzz_perf(std::string_view bytes);

void fuzz_qemu_log(std::string_view bytes);
void fuzz_map(std::string_view bytes);
void fuzz_sheet(std::string_view bytes);
void fuzz_events(std::string_view bytes);
void fuzz_options(std::string_view bytes);
void fuzz_hints(std::string_view bytes);
void fuzz_targets(std::string_view bytes);

/// Aborts unless the claim holds.
void require(bool holds, std::string_view claim);

/// For a step that may refuse an input of which later steps can still make something.
template <typename Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    require(!error.cause().empty() && !error.remedy().empty(), "an error has cause and remedy");
  }
}

/// A number that depends on every byte, for a target that takes one of several ways.
size_t choice_in(std::string_view bytes);

/// The bytes under a path, for as long as this lives.
class InputFile {
 public:
  explicit InputFile(std::string_view bytes);
  [[nodiscard]] std::string path() const;

 private:
  Descriptor file_;
};

/// The path of one of the files that seeds.cmake compiles.
std::string elf_seed(std::string_view name);

}  // namespace harness::fuzz
