#include "harness/analysis/stack/module.hpp"

#include <gelf.h>

#include <cstring>
#include <utility>

#include "harness/binary/debug/debug_file.hpp"

namespace harness::stack {
namespace {

bool binds_now(const ElfFile& elf, const Section& dynamic) {
  Elf_Data* const data = elf_getdata(elf_getscn(elf.handle(), dynamic.index), nullptr);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
    const uint64_t flags = entry.d_un.d_val;
    if (entry.d_tag == DT_BIND_NOW || (entry.d_tag == DT_FLAGS && (flags & DF_BIND_NOW) != 0) ||
        (entry.d_tag == DT_FLAGS_1 && (flags & DF_1_NOW) != 0)) {
      return true;
    }
  }
  return false;
}

std::optional<uint32_t> word_at(const ElfFile& elf, uint64_t address) {
  const std::string_view bytes = elf.bytes_at(address);
  uint32_t word = 0;
  if (bytes.size() < sizeof word) return std::nullopt;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

}  // namespace

Module::Module(std::string path, ElfFile elf)
    : path_(std::move(path)),
      name_(file_name(path_)),
      elf_(std::move(elf)),
      literals_([this](uint64_t address) { return word_at(elf_, address); }),
      dynamic_symbols_(dynamic_symbols_of(elf_)) {
  for (const Symbol& symbol : dynamic_symbols_) {
    if (symbol.section != 0 && symbol.binding != STB_LOCAL) exports_.emplace(symbol.name, &symbol);
    if (symbol.section == 0 && symbol.binding == STB_WEAK) weak_.insert(symbol.name);
  }
  read_lazy_symbols();
}

void Module::read_lazy_symbols() {
  const std::vector<Section> sections = sections_of(elf_);
  for (const Section& section : sections) {
    if (section.type == SHT_DYNAMIC && binds_now(elf_, section)) return;
  }
  for (const Section& section : sections) {
    if (section.name != ".rela.plt" && section.name != ".rel.plt") continue;
    for (const Relocation& slot : relocations_in(elf_, section)) {
      if (slot.symbol == 0 || slot.symbol >= dynamic_symbols_.size()) continue;
      lazy_.insert(dynamic_symbols_[slot.symbol].name);
    }
  }
}

const code::Code& Module::code() {
  if (code_) return *code_;
  if (elf_.stripped()) debug_file_ = open_debug_file(path_);
  return code_.emplace(elf_, debug_file_ ? &*debug_file_ : nullptr);
}

const Cfi& Module::cfi() { return cfi_ ? *cfi_ : cfi_.emplace(elf_); }

const DebugInfo* Module::debug() {
  if (!std::exchange(is_debug_sought_, true)) debug_ = DebugInfo::open(path_);
  return debug_ ? &*debug_ : nullptr;
}

const code::Body& Module::body(size_t function) {
  const auto [known, is_new] = bodies_.try_emplace(function);
  if (is_new) known->second = code().body(function);
  return known->second;
}

std::vector<const Symbol*> Module::exported(std::string_view name) const {
  std::vector<const Symbol*> versions;
  const auto [first, last] = exports_.equal_range(name);
  for (auto version = first; version != last; ++version) versions.push_back(version->second);
  return versions;
}

std::optional<Place> place_at(Module& module, uint64_t address) {
  const std::optional<size_t> function = module.code().function_at(address);
  if (!function) return std::nullopt;
  return Place{&module, *function, address};
}

}  // namespace harness::stack
