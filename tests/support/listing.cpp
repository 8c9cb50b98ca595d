#include "tests/support/listing.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "harness/base/text.hpp"
#include "tests/support/command.hpp"

namespace harness::test {
namespace {

std::string output_of(const Arguments& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0) throw std::runtime_error(command.front() + ": " + outcome.err);
  return outcome.out;
}

/// objdump prints little-endian numbers of one, two or four bytes.
std::string bytes_of(std::string_view numbers) {
  std::string bytes;
  for (std::string_view number : split(numbers, ' ')) {
    for (; !number.empty(); number.remove_suffix(2)) {
      bytes +=
          static_cast<char>(parse_number<uint8_t>(number.substr(number.size() - 2), 16).value());
    }
  }
  return bytes;
}

}  // namespace

Toolchain toolchain(const std::string& name) {
  using enum InstructionSet;
  const std::map<std::string, Toolchain> all = {
      {"x86_64", {"x86_64-linux-gnu", {}, X86_64, "znver3"}},
      {"aarch64", {"aarch64-linux-gnu", {"-march=armv8.2-a+sve"}, Aarch64, "cortex-a53"}},
      {"armv7", {"arm-linux-gnueabihf", {"-mthumb", "-mfpu=neon"}, Thumb, "cortex-a15"}},
      {"arm", {"arm-linux-gnueabihf", {"-mfpu=neon"}, Arm, "cortex-a9"}},
      {"cortex-m55", {"arm-none-eabi", {"-march=armv8.1-m.main+mve.fp"}, Thumb, "cortex-m55"}},
      {"riscv64", {"riscv64-linux-gnu", {"-march=rv64gcv"}, Riscv64, "sifive-u74"}},
  };
  if (all.contains(name)) return all.at(name);
  return {"arm-none-eabi", {"-mthumb", "-mcpu=" + name}, Thumb, name};
}

std::vector<Listed> disassemble(const Toolchain& tools, const std::string& path) {
  const std::string text = output_of({tools.triplet + "-objdump", "-dwz", "--insn-width=16", path});
  std::vector<Listed> listing;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields.size() < 3 || !fields[0].ends_with(':') || fields[2].starts_with('.')) continue;
    const std::string_view rest = line.substr(fields[0].size() + fields[1].size() + 2);
    const size_t end = std::min(rest.find_first_of(" \t"), rest.size());
    listing.push_back({bytes_of(fields[1]), std::string(rest.substr(0, end)),
                       std::string(trim(rest.substr(end))), trim(fields[1]).size() == 8});
  }
  return listing;
}

std::vector<Listed> assemble(const Toolchain& tools, const std::string& source) {
  const Scratch scratch;
  std::string preamble;
  if (tools.triplet.starts_with("arm")) preamble = ".syntax unified\n";
  if (tools.core == "cortex-m4") preamble += ".fpu fpv4-sp-d16\n";
  const std::string object = scratch.path("code.o");
  output_of(Arguments{tools.triplet + "-as", scratch.write("code.s", preamble + source + "\n"),
                      "-o", object} +
            tools.flags);
  return disassemble(tools, object);
}

}  // namespace harness::test
