#pragma once

#include <string>

#include "harness/instrument/probes/patcher.hpp"

/// What the two ways of instrumenting share: building the runtime, and sealing the image.
namespace harness::instrument {

/// The compiler's arguments for harness/runtime/calls/calls.c, sized for `table`. `depth` and
/// `edges` hold unless the request has its own.
Words runtime_arguments(const ProbeTable& table, const Request& request, uint32_t depth,
                        uint32_t edges);

/// Compiles harness/runtime/calls/calls.c to the object `output`. Throws Error as run_tool does.
void compile_runtime(const Words& command, const std::string& output, const Workspace& workspace);

/// Throws Error, with what the tool has said, if it fails. Returns what it has said otherwise.
std::string run_tool(const Words& command, const std::string& task, const Workspace& workspace);

/// With ARM's Thumb bit. Nothing if there is no such symbol.
std::optional<uint64_t> address_of(const ElfFile& elf, std::string_view symbol);

/// Throws Error if the runtime's symbols are missing.
RuntimePlaces places_in(const ElfFile& runtime);

/// Notes in the table the bytes of `program` that the patches replace, and returns the sixteen
/// bytes of harness_calls_image.
std::string seal(const ElfFile& program, const Trampolines& trampolines, uint64_t entry_distance,
                 ProbeTable& table);

/// Throws Error for a file that has probes already, or no symbols.
void check_input(const ElfFile& elf, const std::string& path);

}  // namespace harness::instrument
