#pragma once

#include <functional>
#include <string>
#include <vector>

namespace harness::qemu {

/// What an emulator answers to a question, from the user's cache if it has been asked before.
/// Starting QEMU only to ask about it would take longer than many a run.
///
/// `files` are those that the answer depends on, the emulator first. An answer is used again only
/// while each has the same inode, size and times. `ask` starts the emulator, and returns an empty
/// string for an answer that must not be kept, such as a failure.
std::string cached_answer(const std::vector<std::string>& files, const std::string& question,
                          const std::function<std::string()>& ask);

}  // namespace harness::qemu
