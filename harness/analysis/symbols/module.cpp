#include "harness/analysis/symbols/module.hpp"

#include "harness/analysis/symbols/probed_file.hpp"

namespace harness {

Module::Module(const std::string& path, ElfFile elf)
    : elf_(std::move(elf)),
      debug_(DebugInfo::open(path)),
      code_(elf_, debug_ ? &debug_->file() : nullptr) {}

std::vector<size_t> Module::pieces_of(size_t function) const {
  std::vector<size_t> pieces = code_.cold_pieces(function);
  pieces.insert(pieces.begin(), function);
  return pieces;
}

std::pair<std::string, uint32_t> Module::own_line_at(uint64_t address) const {
  if (!debug_) return {};
  return debug_->own_line_at(address);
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
