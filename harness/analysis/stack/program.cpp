#include "harness/analysis/stack/program.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"

namespace harness::stack {
namespace {

using To = code::Call::To;

Destination variants_of(Module& module, size_t resolver) {
  Destination destination;
  for (const size_t variant : module.code().implementations(resolver)) {
    destination.places.push_back(start_of(module, variant));
  }
  destination.is_indirect = destination.places.empty();
  return destination;
}

/// Spectre's mitigations make an indirect call out of a return.
bool is_retpoline(std::string_view name) {
  return name.starts_with("__x86_indirect_thunk") || name.starts_with("__llvm_retpoline");
}

/// An entry of the procedure linkage table goes on with the code for lazy binding, if it has any.
const code::Call& past_stub(Module& module, const code::Call& call) {
  if (call.to != To::Function || !call.callee) return call;
  if (module.function(*call.callee).kind != code::Function::Kind::Stub) return call;
  for (const code::Call& next : module.body(*call.callee).calls) {
    if (next.site >= call.target && (next.to == To::Import || next.to == To::Ifunc)) return next;
  }
  return call;
}

bool has_exit(const code::Body& body) {
  using Kind = isa::Transfer::Kind;
  if (body.instructions.empty() || body.counts.undecodable_bytes > 0) return true;
  const bool ends_with_call = body.instructions.back().transfer.kind == Kind::Call;
  const auto leaves = [&](const code::Call& call) {
    return call.kind == code::Call::Kind::Tail ||
           (call.kind == code::Call::Kind::FallThrough && !ends_with_call);
  };
  const auto may_return = [](const code::Instruction& instruction) {
    const isa::Transfer& transfer = instruction.transfer;
    return transfer.kind == Kind::Return || (transfer.kind == Kind::Jump && !transfer.target);
  };
  return std::ranges::any_of(body.calls, leaves) ||
         std::ranges::any_of(body.instructions, may_return);
}

}  // namespace

Program::Program(const std::string& path, const LibrarySearch& search) {
  ElfFile elf = open_elf(path);
  if (!code::Code::can_read(elf)) {
    throw Error(quote(path) + " is for a machine whose code cannot be read",
                "give a little-endian file for x86-64, AArch64, ARM or 64-bit RISC-V");
  }
  if (elf.type() != ET_EXEC && elf.type() != ET_DYN) {
    throw Error(quote(path) + " is not linked", "give the program that it is linked into");
  }
  modules_.emplace_back(path, std::move(elf));
  const std::vector<std::string> paths = files_loaded_with(path, search).paths;
  for (size_t index = 1; index < paths.size(); ++index) {
    std::optional<ElfFile> library = ElfFile::open(paths[index]);
    if (library) modules_.emplace_back(paths[index], std::move(*library));
  }
}

Destination Program::destination_of(const Place& place) {
  const code::Function& function = place.module->function(place.function);
  if (function.kind == code::Function::Kind::Resolver && function.start == place.address) {
    return variants_of(*place.module, place.function);
  }
  return {.places = {place}};
}

Destination Program::look_up(Module& caller, std::string_view name) {
  Destination destination{.import = name, .is_lazy = caller.binds_lazily(name)};
  for (Module& module : modules_) {
    for (const Symbol* version : module.exported(name)) {
      const std::optional<Place> place = place_at(module, version->address);
      if (!place) continue;
      const Destination found = version->type == STT_GNU_IFUNC
                                    ? variants_of(module, place->function)
                                    : Destination{.places = {*place}};
      for (const Place& each : found.places) add_once(destination.places, each);
      destination.is_indirect = destination.is_indirect || found.is_indirect;
    }
    if (!destination.places.empty() || destination.is_indirect) return destination;
  }
  destination.is_unresolved = !caller.imports_weakly(name);
  destination.is_lazy = destination.is_lazy && destination.is_unresolved;
  return destination;
}

Destination Program::destination(Module& caller, const code::Call& call) {
  const code::Call& last = past_stub(caller, call);
  if (last.to == To::Import) return look_up(caller, last.name);
  if (last.to == To::Nowhere) {
    // A call of an undefined weak symbol leads to 0. Any other leads to a ROM or to made code.
    return {.is_indirect = last.target != 0};
  }
  if (!last.callee) return {.is_indirect = true};
  if (last.to == To::Ifunc) return variants_of(caller, *last.callee);
  const Place place{&caller, *last.callee, last.target};
  return is_retpoline(place.name()) ? Destination{.is_indirect = true}
                                    : Destination{.places = {place}};
}

bool Program::never_returns(Module& caller, const code::Call& call) {
  const Destination callee = destination(caller, call);
  const auto may_return = [&](const Place& place) {
    const auto [known, is_new] = has_exit_.try_emplace({place.module, place.function});
    if (is_new) known->second = has_exit(place.module->body(place.function));
    return known->second;
  };
  return !callee.places.empty() && !callee.is_indirect &&
         std::ranges::none_of(callee.places, may_return);
}

}  // namespace harness::stack
