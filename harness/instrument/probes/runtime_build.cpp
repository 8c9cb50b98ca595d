#include "harness/instrument/probes/runtime_build.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/base/checksum.hpp"
#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/binary/probe_section.hpp"
#include "harness/build/diagnostics.hpp"
#include "harness/build/resources.hpp"

namespace harness::instrument {

namespace {

std::string cause_in(std::string_view messages) {
  for (const std::string_view line : split(messages, '\n')) {
    if (!contains(line, "overflowed by") && !contains(line, "syntax error")) continue;
    const size_t linker = line.find("ld:");
    return printable(trim(linker != std::string_view::npos ? line.substr(linker + 3) : line));
  }
  return build::gist_of(messages);
}

}  // namespace

Words runtime_arguments(const ProbeTable& table, const Request& request, uint32_t depth,
                        uint32_t edges) {
  return {"-O2",
          "-std=gnu11",
          "-ffreestanding",
          "-fno-builtin",
          "-fno-stack-protector",
          "-fno-jump-tables",
          "-fomit-frame-pointer",
          "-fno-lto",
          "-fno-unwind-tables",
          "-fno-asynchronous-unwind-tables",
          "-w",
          fmt::format("-DHARNESS_CALLS_FUNCTIONS={}", table.functions.size()),
          fmt::format("-DHARNESS_CALLS_BLOCKS={}", table.marks),
          fmt::format("-DHARNESS_CALLS_SPANS={}", request.spans),
          fmt::format("-DHARNESS_CALLS_DEPTH={}", request.depth.value_or(depth)),
          fmt::format("-DHARNESS_CALLS_EDGES={}U",
                      std::bit_ceil(request.edges.value_or(edges) / 3 * 4 + 4))};
}

void compile_runtime(const Words& command, const std::string& output, const Workspace& workspace) {
  const auto run = [&](const Words& files) {
    Words whole = command;
    append(whole, files);
    run_tool(whole, "building the probes' runtime", workspace);
  };
  std::string source = build::resource_folder() + "/harness/runtime/calls/calls.c";
  // GCC tells the assembler the file of each asm statement, and does not escape its name.
  if (source.find_first_of("\"\n") != std::string::npos) {
    const std::string flat = output + ".c";
    run({"-E", "-P", source, "-o", flat});
    write_new_file(flat, "#line 1 \"calls.c\"\n" + read_file(flat).value_or(""));
    source = flat;
  }
  run({"-c", source, "-o", output});
}

std::string run_tool(const Words& command, const std::string& task, const Workspace& workspace) {
  Outcome outcome = workspace.run({.arguments = command, .variables = {"LC_ALL=C"}});
  if (outcome.status == 0) return std::move(outcome.messages);
  const bool is_full =
      contains(outcome.messages, "overflowed by") || contains(outcome.messages, "will not fit");
  throw Error(task + " failed: " + cause_in(outcome.messages),
              is_full ? "choose fewer functions, or lower --depth, --edges or --timeline"
                      : "check that " + quote(command.front()) + " works with these arguments");
}

std::optional<uint64_t> address_of(const ElfFile& elf, std::string_view symbol) {
  for (const Symbol& each : symbols_of(elf)) {
    if (each.name == symbol && each.section != 0) return each.address + (each.thumb ? 1 : 0);
  }
  return std::nullopt;
}

RuntimePlaces places_in(const ElfFile& runtime) {
  const std::optional<uint64_t> stub = address_of(runtime, "harness_calls_stub");
  const std::optional<uint64_t> marks = address_of(runtime, "harness_calls_marks");
  if (stub && marks) return {*stub, *marks};
  throw Error("the linked image lacks the symbols of the probes' runtime", "link without -s");
}

std::string seal(const ElfFile& program, const Trampolines& trampolines, uint64_t entry_distance,
                 ProbeTable& table) {
  for (const auto& [address, bytes] : trampolines.patches) {
    const std::string_view own = program.bytes_at(address).substr(0, bytes.size());
    if (!own.empty()) table.replaced.emplace_back(address, own);
  }
  Checksum checksum;
  for (const Segment& segment : program.segments()) {
    if (segment.offset > program.image().size()) continue;
    checksum.add(program.image().substr(segment.offset, segment.file_size));
  }
  table.identity = checksum.add(trampolines.code).add(to_json(table)).value();
  CodeBuffer bytes(0);
  for (const uint64_t word : {table.identity, entry_distance}) {
    bytes.put32(word);
    bytes.put32(word >> 32U);
  }
  return bytes.bytes();
}

void check_input(const ElfFile& elf, const std::string& path) {
  if (has_probes(elf))
    throw Error(quote(path) + " is instrumented already", "name the program that it was made from");
  if (elf.stripped())
    throw Error(quote(path) + " has no symbols, so the bounds of its functions are not known",
                "instrument it before it is stripped");
}

}  // namespace harness::instrument
