#include "harness/analysis/profile/function_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/profile/listing.hpp"
#include "harness/analysis/profile/user_code.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

constexpr uint64_t kNoAddress = UINT64_MAX;

/// A linker or compiler may keep one copy of functions that have the same code. Nothing then says
/// which of them ran.
void name_folded(const code::Function& own, Function& function, Profile::Body& body) {
  constexpr size_t kMaxNames = 3;
  body.folded = {own.name};
  body.folded.insert(body.folded.end(), own.folded.begin(), own.folded.end());
  std::ranges::sort(body.folded);
  std::vector<std::string> names;
  for (size_t index = 0; index < std::min(kMaxNames, body.folded.size()); ++index)
    names.push_back(demangle(parent_symbol(body.folded[index])));
  if (body.folded.size() > kMaxNames)
    names.push_back(std::to_string(body.folded.size() - kMaxNames) + " more");
  function.name = join(names, " | ");
  function.symbol.clear();
}

}  // namespace

uint32_t FunctionIndex::module_at(const std::string& path) {
  const auto [known, is_new] = module_indices_.try_emplace(path, modules_.size());
  if (!is_new) return known->second;
  const Module* const module = path.starts_with('/') ? files_.find(path) : nullptr;
  modules_.push_back(module);
  if (module != nullptr) {
    // Room that is never written costs nothing, and growing would hold the lists twice.
    room_ += module->code().functions().size();
    if (room_ > functions_.capacity()) {
      functions_.reserve(room_ + room_ / 4);
      profile_.bodies.reserve(room_ + room_ / 4);
    }
  }
  profile_.modules.push_back({path, module != nullptr ? checksum_of(module->elf()) : ""});
  return known->second;
}

Function FunctionIndex::describe(uint32_t module, uint64_t address) {
  const std::string& path = profile_.modules[module].path;
  Function function{.name = fmt::format("{:#x}", address),
                    .module = path.empty() ? "[no file]" : file_name(path)};
  if (address == kNoAddress) {
    function.name = path.starts_with('[') ? path : "[unknown]";
    return function;
  }
  function.address = address;
  const Module* const file = modules_[module];
  const auto index = file != nullptr ? file->code().function_at(address) : std::nullopt;
  if (!index) return function;
  const code::Function& own = file->code().functions()[*index];
  function.name = demangle(own.name);
  if (own.kind == code::Function::Kind::Stub && own.name.ends_with("@plt")) {
    function.name = demangle(own.name.substr(0, own.name.rfind('@'))) + "@plt";
  }
  // A class has two destructors of one signature, and this one frees the object too.
  if (parent_symbol(own.name).ends_with("D0Ev") && contains(function.name, "::~")) {
    function.name += " [deleting]";
  }
  if (function.name != own.name) function.symbol = own.name;
  if (address != own.start && own.kind != code::Function::Kind::Stub) {
    function.name += fmt::format("+{:#x}", address - own.start);
    return function;
  }
  function.size = function.static_instructions = 0;
  for (const size_t piece : file->pieces_of(*index)) {
    const code::Function& each = file->code().functions()[piece];
    *function.size += each.end - each.start;
    *function.static_instructions += file->code().counts(piece).instructions;
  }
  return function;
}

uint32_t FunctionIndex::entered_at(uint32_t module, uint64_t address) {
  // The unwind entry of the code that a signal handler returns to begins a byte early.
  if (const Module* const file = modules_[module]; file != nullptr && address != kNoAddress &&
                                                   !file->code().function_at(address) &&
                                                   file->code().function_at(address + 1)) {
    ++address;
  }
  const auto [known, is_new] = indices_.try_emplace({module, address}, functions_.size());
  if (is_new) {
    functions_.push_back(describe(module, address));
    profile_.bodies.push_back({.module = module});
    const Module* const file = modules_[module];
    const auto index = file != nullptr ? file->code().function_at(address) : std::nullopt;
    const code::Function* const own = index ? &file->code().functions()[*index] : nullptr;
    // The system's libraries have many aliases, and their linker has folded nothing.
    if (own != nullptr && own->start == address && !own->folded.empty() &&
        (module == 0 || !is_installed(profile_.modules[module].path)))
      name_folded(*own, functions_.back(), profile_.bodies.back());
  }
  return known->second;
}

uint32_t FunctionIndex::around(uint32_t module, uint64_t address) {
  const Module* const file = modules_[module];
  const auto index = file != nullptr ? file->code().function_at(address) : std::nullopt;
  if (!index) return entered_at(module, kNoAddress);
  const std::vector<code::Function>& all = file->code().functions();
  return entered_at(module, all[all[*index].parent.value_or(*index)].start);
}

std::optional<uint32_t> FunctionIndex::find(uint32_t module, uint64_t address) const {
  const Module* const file = modules_[module];
  const auto index = file != nullptr ? file->code().function_at(address) : std::nullopt;
  if (!index) return std::nullopt;
  const code::Function& own = file->code().functions()[*index];
  const auto after = indices_.upper_bound({module, address});
  if (after != indices_.begin() && std::prev(after)->first >= std::pair(module, own.start)) {
    return std::prev(after)->second;
  }
  const auto parent = own.parent
                          ? indices_.find({module, file->code().functions()[*own.parent].start})
                          : indices_.end();
  return parent != indices_.end() ? std::optional(parent->second) : std::nullopt;
}

}  // namespace harness::profile
