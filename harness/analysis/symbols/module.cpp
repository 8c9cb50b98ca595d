#include "harness/analysis/symbols/module.hpp"

#include <elf.h>

#include "harness/analysis/symbols/probed_file.hpp"
#include "harness/binary/debug/debug_file.hpp"

namespace harness {

Module::Module(const std::string& path, ElfFile elf)
    : path_(path),
      elf_(std::move(elf)),
      debug_file_(elf_.type() != ET_REL ? open_debug_file(path) : std::nullopt),
      code_(elf_, debug_file_ ? &*debug_file_ : nullptr) {}

const DebugInfo* Module::debug() const {
  if (debug_file_ && !debug_) debug_ = DebugInfo::open(path_);
  return debug_ ? &*debug_ : nullptr;
}

std::vector<size_t> Module::pieces_of(size_t function) const {
  std::vector<size_t> pieces = code_.cold_pieces(function);
  pieces.insert(pieces.begin(), function);
  return pieces;
}

std::pair<std::string, uint32_t> Module::own_line_at(uint64_t address) const {
  if (debug() == nullptr) return {};
  return debug()->own_line_at(address);
}

const Module* Modules::find(const std::string& path) {
  const auto [known, is_new] = modules_.try_emplace(path);
  if (!is_new) return known->second.get();
  if (std::optional<ElfFile> elf = ElfFile::open(path)) {
    known->second = std::make_unique<Module>(path, without_probes(std::move(*elf), path));
  }
  return known->second.get();
}

}  // namespace harness
