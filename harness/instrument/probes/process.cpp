// A Linux program gets one more segment, with the runtime and the trampolines, and a longer .bss.

#include <elf.h>
#include <fmt/format.h>

#include <bit>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/binary/probe_section.hpp"
#include "harness/build/toolchain.hpp"
#include "harness/instrument/elf_extension.hpp"
#include "harness/instrument/probes/early_code.hpp"
#include "harness/instrument/probes/runtime_build.hpp"
#include "harness/instrument/section.hpp"
#include "harness/result/target.hpp"

namespace harness::instrument {
namespace {

const Target& check_program(const ElfFile& elf, const std::string& path) {
  const Target* const target = target_of_elf(elf.machine(), elf.bits());
  if (target == nullptr || elf.machine() == EM_RISCV || elf.big_endian()) {
    throw Error(quote(path) + " is for an architecture that cannot be instrumented",
                "give a program for x86-64, AArch64 or ARMv7");
  }
  check_input(elf, path);
  if (elf.type() == ET_REL || (elf.type() == ET_DYN && elf.entry() == 0)) {
    throw Error(
        quote(path) + " is not a program",
        "name the program that links it; --include can time its calls into a shared library");
  }
  // A static program of musl's has no tag of a kernel.
  if (!elf.needs_linux() && !address_of(elf, "__libc_start_main")) {
    throw Error(quote(path) + " is not a Linux program with a C library",
                "for firmware, give its link command: harness instrument -o OUT -- gcc OBJECTS...");
  }
  if (address_of(elf, "runtime.morestack") || address_of(elf, "runtime.morestack.abi0")) {
    throw Error(quote(path) + " is a Go program, whose stacks are small and may move",
                "use harness profile --sample");
  }
  return *target;
}

/// glibc calls the function that the entry point is given as the program exits. musl does not: a
/// static program reports before its call of _Exit, and a dynamic one after its last destructor.
void report_at_exit(const Module& module, const std::string& path, Patcher& patcher) {
  if (!contains(module.elf().interpreter(), "ld-musl")) return;
  const std::vector<size_t> destructors = functions_in(module, SHT_FINI_ARRAY);
  if (!destructors.empty() && patcher.report_after(destructors.front())) return;
  throw Error(quote(path) + " has no destructor after which it could report its calls",
              "link it with -static");
}

/// Each that is used takes address space, of which a 32-bit program has little.
uint32_t thread_slots(const ElfFile& elf, const Request& request) {
  return std::bit_ceil(request.threads.value_or(elf.bits() == 64 ? 1024 : 256));
}

uint64_t runtime_memory(const ElfFile& elf, const ProbeTable& table, const Request& request) {
  constexpr uint64_t kFixed = 16384;
  constexpr uint64_t kForThread = 32;
  return kFixed + kForThread * thread_slots(elf, request) + 8 * table.functions.size() +
         table.marks;
}

Words platform_arguments(const ElfFile& elf, const Request& request) {
  Words words = {"-fPIE",
                 "-fvisibility=hidden",
                 "-mgeneral-regs-only",
                 "-nostdlib",
                 "-static",
                 "-no-pie",
                 "-Wl,--build-id=none",
                 fmt::format("-DHARNESS_CALLS_THREADS={}U", thread_slots(elf, request))};
  if (elf.machine() == EM_AARCH64)
    append(words, {"-mno-outline-atomics", "-mbranch-protection=bti"});
  if (elf.machine() == EM_X86_64) words.emplace_back("-fcf-protection=branch");
  if (request.signal != 0)
    words.push_back(fmt::format("-DHARNESS_CALLS_SIGNAL={}", request.signal));
  if (request.clock != "none")
    words.push_back(
        fmt::format("-DHARNESS_CALLS_CLOCK=\"{}\"", request.event ? request.clock : "time"));
  if (request.event) {
    append(words, {fmt::format("-DHARNESS_CALLS_EVENT_TYPE={}", request.event->first),
                   fmt::format("-DHARNESS_CALLS_EVENT_CONFIG={}", request.event->second)});
  }
  return words;
}

/// Links the runtime for its place in the program. It is position-independent, and has no data that
/// would need a loader.
std::string build_runtime(const ElfFile& elf, const Target& target, const ElfExtension& file,
                          Patcher& patcher, const Request& request, Workspace& workspace) {
  constexpr uint32_t kUsualDepth = 4096;
  const ProbeTable& table = patcher.table();
  const std::string folder = workspace.make_folder();
  write_new_file(folder + "/runtime.ld",
                 fmt::format("ENTRY(harness_calls_entry)\nSECTIONS {{\n"
                             "  .bss {:#x} : {{ *(.bss*) *(COMMON) }}\n"
                             "  .text {:#x} : {{ *(.text*) *(.rodata*) }}\n"
                             "  .data : {{ *(.data*) }}\n"
                             "  /DISCARD/ : {{ *(.eh_frame*) *(.ARM.ex*) *(.note*) }}\n}}\n"
                             "ASSERT(SIZEOF(.bss) <= {} && SIZEOF(.data) == 0, \"the runtime has "
                             "more data than planned\")\n",
                             file.zeroed_address(), (file.address() + 63) / 64 * 64,
                             runtime_memory(elf, table, request)));
  const build::Compiler compiler =
      build::examine_compiler(build::compiler_for(request.compiler, target), workspace);
  Words command = {compiler.c};
  if (compiler.is_clang) command.push_back("--target=" + target.triplet);
  if (!compiler.is_clang &&
      split(compiler.triplet, '-').front() != split(target.triplet, '-').front()) {
    throw Error(quote(compiler.c) + " builds for " + printable(compiler.triplet) +
                    ", and the program is for " + target.name,
                "name another with --compiler");
  }
  append(command, runtime_arguments(table, request, kUsualDepth,
                                    static_cast<uint32_t>(8 * table.functions.size() + 1000)));
  append(command, platform_arguments(elf, request));
  if (patcher.switches_stacks()) command.emplace_back("-DHARNESS_CALLS_PARKED=HARNESS_CALLS_DEPTH");
  append(command, request.runtime_flags);
  // In two steps, since a compiler cache such as ccache keeps only objects.
  compile_runtime(command, folder + "/runtime.o", workspace);
  append(command, {folder + "/runtime.o", "-T", folder + "/runtime.ld", "-o", folder + "/runtime"});
  run_tool(command, "building the probes' runtime", workspace);
  return folder + "/runtime";
}

Instrumented rewrite(const Module& module, const std::string& path, const Request& request,
                     Workspace& workspace) {
  const ElfFile& elf = module.elf();
  const Target& target = check_program(elf, path);
  Patcher patcher(module, request, Platform::Linux);
  patcher.add(select_functions(module, path, request));
  report_at_exit(module, path, patcher);
  ProbeTable& table = patcher.table();
  ElfExtension file(elf, PT_NULL, runtime_memory(elf, table, request));
  const std::string runtime_path = build_runtime(elf, target, file, patcher, request, workspace);
  const Module runtime(runtime_path, open_elf(runtime_path));
  patcher.add_trials(runtime);

  std::string added((64 - file.address() % 64) % 64, '\0');
  added += runtime.elf().bytes_at(file.address() + added.size());
  added.append(-added.size() % 16, '\0');
  const Trampolines trampolines =
      patcher.write(file.address() + added.size(), places_in(runtime.elf()));
  const uint64_t seal_address = address_of(runtime.elf(), "harness_calls_image").value();
  std::map<uint64_t, std::string> patches = trampolines.patches;
  patches[seal_address] = seal(elf, trampolines, elf.entry() - seal_address, table);
  for (const auto& [address, bytes] : patches) {
    if (address >= file.address()) {
      added.replace(address - file.address(), bytes.size(), bytes);
    } else {
      file.overwrite(address, bytes);
    }
  }
  file.set_entry(runtime.elf().entry());
  table.entry = elf.entry();
  table.added_code = added.size() + trampolines.code.size();
  const uint64_t code_address = file.address();
  const uint64_t data_address = file.zeroed_address();
  const bool may_be_stripped = !file.has_moved_table();
  Instrumented result{std::move(file).finish(added + trampolines.code), std::move(table),
                      may_be_stripped};
  const uint64_t code_offset = result.image.size() - result.table.added_code;
  add_loaded_section(result.image, ".harness.bss", data_address,
                     runtime_memory(elf, result.table, request), std::nullopt);
  add_loaded_section(result.image, ".harness.text", code_address, result.table.added_code,
                     code_offset);
  add_section(result.image, kProbeSection, to_json(result.table));
  return result;
}

}  // namespace

Instrumented instrument_program(const std::string& path, const Request& request,
                                Workspace& workspace) {
  try {
    return rewrite(Module(path, open_elf(path)), path, request, workspace);
  } catch (const Unsafe& unsafe) {
    throw Error("cannot instrument " + quote(path) + ": " + unsafe.what(),
                "link it with less .bss, or with the usual linker script");
  }
}

}  // namespace harness::instrument
