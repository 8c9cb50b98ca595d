#pragma once

#include <string_view>

#include "harness/binary/elf_file.hpp"
#include "harness/instrument/code_reader.hpp"

/// The protections of control flow that a rewritten file must go on meeting.
namespace harness::instrument {

/// What a file's GNU property note asks the loader to turn on.
struct Protections {
  bool checks_targets = false;    ///< AArch64's BTI, x86's IBT
  bool has_shadow_stack = false;  ///< AArch64's GCS, x86's SHSTK
};
Protections protections_of(const ElfFile& elf);

/// If an indirect branch may land on this instruction where targets are checked: what must stay at
/// its address when it is moved, and does nothing else. Otherwise empty.
std::string_view target_mark(const Instruction& instruction, bool is_entry);

}  // namespace harness::instrument
