#include "harness/instrument/interpose.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/instrument/detour.hpp"
#include "harness/instrument/elf_extension.hpp"
#include "harness/instrument/unwind_table.hpp"
#include "harness/instrument/wrapper_code.hpp"

namespace harness::instrument {
namespace {

constexpr uint64_t kWrapperAlignment = 16;

class Interposer {
 public:
  Interposer(const CodeLayout& layout, std::span<const Interposed> functions)
      : layout_(layout),
        file_(layout.elf(), unwind_index_type(layout.elf())),
        code_(file_.address()) {
    for (const Interposed& function : functions) entries_.insert(entry_of(function.function));
  }

  /// Throws Unsafe, having changed nothing.
  void wrap(const Interposed& function) {
    const uint64_t entry = entry_of(function.function);
    if (wrapped_.contains(entry)) return;
    if (entry == entry_of(layout_.elf().entry())) {
      throw Unsafe("it is where the program starts, and is not called");
    }
    const InstructionSet set = layout_.set_of(
        entry, entry != function.function ? InstructionSet::Thumb : InstructionSet::Arm);
    Detours& detours = detours_.try_emplace(set, layout_, set, entries_).first->second;
    CodeBuffer code(code_.here());
    WrapperCode made = write_wrapper(set, code);
    file_.overwrite(entry, detours.divert(entry, made.wrapper.start, code));
    made.wrapper.tag = function.tag;
    made.wrapper.function = entry;
    made.wrapper.end = code.here();
    code_.append(code.bytes());
    code_.align(kWrapperAlignment);
    wrappers_.push_back(made);
    wrapped_.insert(entry);
  }

  std::string finish() && {
    if (const auto index = write_unwind_index(layout_.elf(), wrappers_, code_)) {
      file_.describe(*index);
      redirect_index_bounds(layout_.elf(), *index, file_);
    }
    std::vector<trace::Wrapper> rows = transformed(wrappers_, &WrapperCode::wrapper);
    const std::string table = trace::wrapper_table(rows);
    // The heap starts where the segment ends, and must not share a page with code.
    code_.append(std::string(-(code_.here() + table.size()) % file_.page_size(), '\0'));
    code_.append(table);
    return std::move(file_).finish(code_.bytes());
  }

 private:
  [[nodiscard]] uint64_t entry_of(uint64_t address) const {
    return layout_.elf().machine() == EM_ARM ? address & ~uint64_t{1} : address;
  }

  const CodeLayout& layout_;
  ElfExtension file_;
  CodeBuffer code_;
  std::set<uint64_t> entries_;
  std::set<uint64_t> wrapped_;
  std::map<InstructionSet, Detours> detours_;
  std::vector<WrapperCode> wrappers_;
};

}  // namespace

Interposition interpose(const std::string& path, std::span<const Interposed> functions) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  const bool loadable =
      elf && (elf->type() == ET_EXEC || elf->type() == ET_DYN) && !elf->truncated();
  if (!elf || !loadable) {
    throw Error(fmt::format("{} is not a whole program or shared library", printable(path)),
                "give the ELF file that the linker made");
  }
  if (!trace::read_wrappers(*elf).empty()) {
    throw Error(fmt::format("{} has been rewritten already", printable(path)),
                "give the ELF file that the linker made");
  }
  const CodeLayout layout(*elf);
  Interposition result;
  std::optional<Interposer> interposer;
  try {
    interposer.emplace(layout, functions);
  } catch (const Unsafe& cause) {
    for (const auto [function, tag] : functions) {
      result.refusals.push_back({function, tag, cause.what()});
    }
    result.image = elf->image();
    return result;
  }
  for (const Interposed& function : functions) {
    try {
      interposer->wrap(function);
    } catch (const Unsafe& cause) {
      result.refusals.push_back({function.function, function.tag, cause.what()});
    }
  }
  result.image = std::move(*interposer).finish();
  return result;
}

}  // namespace harness::instrument
