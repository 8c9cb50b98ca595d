#include "harness/analysis/symbols/module.hpp"

namespace harness {

Module::Module(const std::string& path, ElfFile elf)
    : elf_(std::move(elf)), code_(elf_), debug_(DebugInfo::open(path)) {
  if (!debug_ || !elf_.stripped()) return;
  for (CodeSymbol& symbol : debug_->file().code_symbols()) {
    std::string& name = stripped_names_[symbol.address];
    if (name.empty() || symbol.name.size() < name.size()) name = std::move(symbol.name);
  }
}

const std::string& Module::symbol_of(size_t function) const {
  const code::Function& own = code_.functions()[function];
  const auto known = own.guessed ? stripped_names_.find(own.start) : stripped_names_.end();
  return known != stripped_names_.end() ? known->second : own.name;
}

std::pair<std::string, uint32_t> Module::own_line_at(uint64_t address) const {
  if (!debug_) return {};
  const std::vector<DebugInfo::Frame> frames = debug_->frames_at(address);
  if (frames.empty()) return {};
  return {frames.back().file.full(), frames.back().line};
}

const Module* Modules::find(const std::string& path) {
  const auto [known, is_new] = modules_.try_emplace(path);
  if (!is_new) return known->second.get();
  if (std::optional<ElfFile> elf = ElfFile::open(path)) {
    known->second = std::make_unique<Module>(path, std::move(*elf));
  }
  return known->second.get();
}

}  // namespace harness
