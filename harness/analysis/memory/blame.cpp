#include "harness/analysis/memory/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "harness/analysis/symbols/module.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

/// Functions that only allocate on another's behalf, by the start of their plain names.
constexpr auto kGoBetweens =
    std::to_array<std::string_view>({"operator new", "std::", "__gnu_cxx::", "__cxa_allocate_"});
constexpr auto kCopiers =
    std::to_array<std::string_view>({"strdup", "strndup", "wcsdup", "_strdup_r", "_strndup_r",
                                     "xmalloc", "xcalloc", "xrealloc", "xstrdup"});

/// Functions of glibc, newlib and libstdc++ that allocate only what the library itself holds until
/// the end, without their leading underscores. Valgrind has the libraries free such blocks.
constexpr auto kKeepers = std::to_array<std::string_view>(
    {"IO_file_doallocate", "IO_wfile_doallocate", "setlocale", "tzset", "tzset_internal",
     "tz_convert", "dl_allocate_tls", "dl_non_dynamic_init", "nss_database_get",
     "nss_lookup_function", "smakebuf_r", "sfp", "sfmoreglue", "Balloc",
     "GLOBAL__sub_I_eh_alloc.cc", "GLOBAL__sub_I__ZN9__gnu_cxx9__freeresEv"});

bool is_keeper(std::string_view symbol) {
  constexpr std::string_view kGlibcsAlias = "__GI_";
  if (symbol.starts_with(kGlibcsAlias)) symbol.remove_prefix(kGlibcsAlias.size());
  symbol.remove_prefix(std::min(symbol.find_first_not_of('_'), symbol.size()));
  return std::ranges::find(kKeepers, symbol) != kKeepers.end();
}

/// libstdc++ sets it aside in a constructor, which has no name if the library is stripped.
bool is_exception_pool(const std::vector<CallFrame>& chain) {
  return chain.size() > 1 && file_name(chain[0].module).starts_with("libstdc++") &&
         file_name(chain[1].module).starts_with("ld-");
}

class Blamer {
 public:
  explicit Blamer(const std::map<std::string, std::string>& originals) : originals_(originals) {}

  void describe(StackUse& stack) {
    std::vector<CallFrame> folded;
    for (CallFrame& frame : stack.chain) {
      name(frame);
      const bool recurs = !folded.empty() && !frame.is_gap &&
                          folded.back().function == frame.function &&
                          folded.back().module == frame.module;
      if (!recurs) {
        folded.push_back(std::move(frame));
        continue;
      }
      folded.back().bytes += frame.bytes;
      ++folded.back().calls;
    }
    stack.chain = std::move(folded);
    if (stack.unresolved) name(*stack.unresolved);
  }

  uint64_t take_out_kept(HeapUse& heap) {
    uint64_t kept = 0;
    const auto keeps = [&](CallFrame& frame) { return is_keeper(name(frame)); };
    for (Allocations& row : heap.functions) {
      if (row.unfreed_blocks == 0) continue;
      if (!is_exception_pool(row.chain) && std::ranges::none_of(row.chain, keeps)) continue;
      kept += std::exchange(row.unfreed, 0);
      row.unfreed_blocks = 0;
    }
    return kept;
  }

  void describe(HeapUse& heap) {
    const auto weight = [](const Allocations& row) {
      return std::tie(row.at_peak, row.unfreed, row.bytes, row.count);
    };
    std::ranges::stable_sort(heap.functions, std::greater(), weight);
    std::vector<Allocations> sums;
    std::map<std::array<std::string, 3>, size_t> indices;
    for (Allocations& row : heap.functions) {
      skip_go_betweens(row.chain);
      const CallFrame own = row.chain.empty() ? CallFrame{} : row.chain.front();
      const auto [found, is_new] =
          indices.try_emplace({own.module, own.function, own.file}, sums.size());
      if (is_new) {
        for (CallFrame& frame : row.chain) name(frame);
        if (is_exception_pool(row.chain)) row.chain[0].function = "(libstdc++'s exception pool)";
        sums.push_back(std::move(row));
        continue;
      }
      for (const auto member : {&Allocations::count, &Allocations::bytes, &Allocations::at_peak,
                                &Allocations::unfreed, &Allocations::unfreed_blocks}) {
        sums[found->second].*member += row.*member;
      }
    }
    std::ranges::stable_sort(sums, std::greater(), weight);
    heap.functions = std::move(sums);
  }

 private:
  /// Returns the function's symbol; empty if there is none.
  std::string_view name(CallFrame& frame) {
    if (frame.is_gap) return "";
    frame.module = value_or(originals_, frame.module, frame.module);
    const Module* const module = modules_.find(frame.module);
    const auto function =
        module != nullptr ? module->code().function_at(frame.address) : std::nullopt;
    frame.function = function ? demangle(module->code().functions()[*function].name)
                              : fmt::format("{:#x}", frame.address);
    if (!function) return "";
    std::tie(frame.file, frame.line) = module->own_line_at(frame.address);
    return module->code().functions()[*function].name;
  }

  void skip_go_betweens(std::vector<CallFrame>& chain) {
    auto own = chain.begin();
    // A function that the stripped C++ library does not name counts as the one that it works for.
    auto unnamed = chain.end();
    for (; own != chain.end(); ++own) {
      const std::string plain = plain_name(name(*own));
      if (plain.starts_with("sub_") && file_name(own->module).starts_with("libstdc++")) {
        if (unnamed == chain.end()) unnamed = own;
        continue;
      }
      const bool is_copier = is_among(plain.substr(plain.starts_with("__") ? 2 : 0), kCopiers);
      if (!is_copier && !starts_with_any(plain, kGoBetweens)) break;
      unnamed = chain.end();
    }
    if (unnamed != chain.end()) own = unnamed;
    if (own != chain.end()) chain.erase(chain.begin(), own);
  }

  const std::map<std::string, std::string>& originals_;
  Modules modules_;
};

}  // namespace

uint64_t assign_blame(MemoryDetail& detail, const std::map<std::string, std::string>& originals) {
  Blamer blamer(originals);
  for (StackUse& stack : detail.stacks) blamer.describe(stack);
  if (detail.in_main) blamer.describe(*detail.in_main);
  uint64_t kept = 0;
  for (HeapUse& heap : detail.heaps) {
    if (!heap.is_pool) kept += blamer.take_out_kept(heap);
    blamer.describe(heap);
  }
  return kept;
}

}  // namespace harness
