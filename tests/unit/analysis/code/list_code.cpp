// Prints what harness/analysis/code makes of a file, for the tests in this folder.
//
//   list_code FILE           a line for each function, and for each of its calls and switches
//   list_code FILE NAME      what that function can reach, and the holes

#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "harness/analysis/code/reach.hpp"
#include "harness/base/error.hpp"
#include "harness/binary/elf_input.hpp"

namespace {

using harness::code::Call;
using harness::code::Code;
using harness::code::Counts;
using harness::code::Function;

constexpr std::array kFunctionKinds = {"plain", "cold", "stub", "veneer", "resolver"};
constexpr std::array kCallKinds = {"call", "tail", "fall"};
constexpr std::array kDestinations = {"function", "import", "ifunc", "pointer", "nowhere"};

void print_counts(const Counts& counts) {
  std::printf(" %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
              counts.instructions, counts.instruction_bytes, counts.padding_instructions,
              counts.padding_bytes, counts.data_bytes, counts.undecodable_bytes);
}

void print_call(const Code& code, const Call& call) {
  const std::string name =
      call.callee ? code.functions()[*call.callee].name : std::string(call.name);
  std::printf("%s %" PRIx64 " %s %s\n", kCallKinds.at(static_cast<size_t>(call.kind)), call.site,
              kDestinations.at(static_cast<size_t>(call.to)), name.empty() ? "-" : name.c_str());
}

void print_functions(const Code& code) {
  for (size_t index = 0; index < code.functions().size(); ++index) {
    const Function& function = code.functions()[index];
    const harness::code::Body body = code.body(index);
    std::printf(
        "function %s %s %s %" PRIx64 " %" PRIx64, function.name.c_str(),
        function.guessed ? "guessed" : kFunctionKinds.at(static_cast<size_t>(function.kind)),
        function.parent ? code.functions()[*function.parent].name.c_str() : "-", function.start,
        function.end);
    print_counts(body.counts);
    for (const Call& call : body.calls) print_call(code, call);
    for (const harness::code::Switch& branch : body.switches) {
      std::printf("switch %" PRIx64, branch.site);
      for (const uint64_t target : branch.targets) std::printf(" %" PRIx64, target);
      std::printf("\n");
    }
  }
  std::printf("between");
  print_counts(code.counts_between());
}

void print_reach(const Code& code, const char* root) {
  const harness::code::Reach found = reach(code, code.functions_named(root));
  for (const size_t index : found.functions) {
    std::printf("reached %s\n", code.functions()[index].name.c_str());
  }
  for (const harness::code::Hole& hole : found.holes) print_call(code, hole.call);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2) return 2;
  harness::for_each_object(arguments[1], [&](const std::string&, const harness::ElfFile& elf) {
    if (count > 2) {
      print_reach(Code(elf), arguments[2]);
    } else {
      print_functions(Code(elf));
    }
  });
  return 0;
} catch (const harness::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
