#include "backends/exact/fault_site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <vector>

#include "harness/base/lists.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/function_table.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/isa/bits.hpp"
#include "harness/isa/length.hpp"
#include "harness/isa/llvm/decoder.hpp"

namespace harness::exact {
namespace {

constexpr size_t kMaxSuspects = 3;

/// Whether that signal can come from the instruction. A block ends at one that is undefined or
/// privileged, or that traps, and at a branch, whose target may be bad.
bool may_raise(int signal, std::span<const uint8_t> code, bool is_last, Decoder* decoder) {
  if (signal == SIGILL || signal == SIGTRAP) return is_last;
  const std::optional<LlvmInstruction> decoded =
      decoder != nullptr ? decoder->decode(code) : std::nullopt;
  if (!decoded) return true;
  if (signal == SIGFPE) return contains(decoded->name, "DIV");
  const PipelineOperation operation = decoder->operation();
  return operation.loads || operation.stores || (is_last && !decoded->conditional);
}

/// The addresses, as linked, of the instructions that may have raised it.
std::vector<uint64_t> suspects_in(const ElfFile& file, uint64_t address, const FaultSite& site,
                                  int signal) {
  const std::unique_ptr<Decoder> decoder = decoder_version() ? make_decoder(site.set) : nullptr;
  std::vector<uint64_t> all;
  std::vector<uint64_t> suspects;
  for (uint32_t left = site.instructions; left > 0; --left) {
    const std::span<const uint8_t> code = isa::as_bytes(file.bytes_at(address));
    all.push_back(address);
    if (may_raise(signal, code, left == 1, decoder.get())) suspects.push_back(address);
    address += isa::instruction_length(site.set, code);
  }
  return suspects.empty() ? all : suspects;
}

std::string function_around(const ElfFile& file, uint64_t address) {
  const std::vector<CodeSymbol> symbols = file.code_symbols();
  const FunctionTable functions(symbols, {});
  const FunctionTable::Extent* const extent = functions.find(address);
  for (const CodeSymbol& symbol : symbols) {
    if (extent != nullptr && symbol.address == extent->start) return demangle(symbol.name);
  }
  return "";
}

std::string describe_suspects(int signal, const FaultSite& site) {
  const std::optional<ElfFile> file = ElfFile::open(site.path);
  const std::optional<uint64_t> start = file ? file->address_of(site.offset) : std::nullopt;
  if (!start) {
    return fmt::format("{} {:#x}, which is in no file",
                       site.instructions == 1 ? "the address" : "the code from", site.address);
  }
  const std::vector<uint64_t> suspects = suspects_in(*file, *start, site, signal);
  std::vector<std::string> texts;
  for (const uint64_t address :
       std::span(suspects).first(std::min(suspects.size(), kMaxSuspects))) {
    const std::string detail = instruction_and_line(site.path, address, site.set);
    texts.push_back(fmt::format("{:#x}{}", address, detail.empty() ? "" : " (" + detail + ")"));
  }
  if (suspects.size() > texts.size()) {
    texts.push_back(fmt::format("another up to {:#x}", suspects.back()));
  }
  const std::string function = printable(function_around(*file, suspects.front()));
  return fmt::format("{} in {}{}", join(texts, " or "), function.empty() ? "" : function + " of ",
                     quote(file_name(site.path)));
}

}  // namespace

std::optional<FaultSite> unfinished_block(const trace::ThreadCounts& counts) {
  if (counts.finished_at.get() == counts.all.instructions.get()) return std::nullopt;
  const trace::BlockTag block(counts.last_block.get());
  return FaultSite{.address = block.address(),
                   .instructions = block.instructions(),
                   .set = block.set(),
                   .is_in_handler = counts.handlers.get() != 0};
}

std::string instruction_and_line(const std::string& path, uint64_t address, InstructionSet set) {
  std::vector<std::string> parts;
  const std::optional<ElfFile> file = ElfFile::open(path);
  const std::span<const uint8_t> code = isa::as_bytes(file ? file->bytes_at(address) : "");
  const std::unique_ptr<Decoder> decoder = decoder_version() ? make_decoder(set) : nullptr;
  if (decoder && decoder->decode(code)) {
    parts.push_back("'" + std::string(trim(decoder->text(address))) + "'");
  } else if (const size_t length = isa::instruction_length(set, code); length != 0) {
    parts.push_back(fmt::format("the bytes {:02x}", fmt::join(code.first(length), " ")));
  }
  if (std::string line = source_line(path, address); !line.empty())
    parts.push_back(std::move(line));
  return join(parts, ", ");
}

std::string describe_fault(int signal, std::span<const FaultSite> sites) {
  std::vector<std::string> texts;
  for (const FaultSite& site : sites.first(std::min(sites.size(), kMaxSuspects))) {
    add_once(texts, describe_suspects(signal, site));
  }
  if (sites.size() > kMaxSuspects) texts.emplace_back("elsewhere");
  return signal_name(signal) + " came from " + join(texts, "; or, in another thread, from ");
}

}  // namespace harness::exact
