#pragma once

#include <map>
#include <span>

#include "harness/analysis/size/partition.hpp"
#include "harness/binary/debug/debug_info.hpp"

/// Where items came from. An item's section is still the ELF file's own index.
namespace harness {

/// Keeps each origin of an inventory once.
class OriginTable {
 public:
  explicit OriginTable(std::vector<SizeOrigin>& origins) : origins_(origins) {}
  uint32_t index_of(const SizeOrigin& origin);
  [[nodiscard]] const std::vector<SizeOrigin>& all() const { return origins_; }
  [[nodiscard]] const SizeOrigin& of(const SizeItem& item) const { return origins_[item.origin]; }

 private:
  std::vector<SizeOrigin>& origins_;
  std::map<SizeOrigin, uint32_t> indices_ = {{{}, 0}};
};

/// lld lists the local symbols of an object that does not name its source under the source before
/// it. Takes that source from them.
void drop_borrowed_sources(std::span<Symbol> symbols);

/// Each of the following adds what it knows to what those before it have found.

/// origins_dwarf.cpp. The file, line and owner of functions and variables, and what was inlined
/// into functions.
void attribute_by_dwarf(const DebugInfo& debug, const ObjectContents& contents, bool with_inlined,
                        std::span<SizeItem> items, OriginTable& origins);

/// The object, library and owner of all that a contribution holds.
void attribute_by_map(std::span<const Contribution> contributions, const ObjectContents& contents,
                      std::span<SizeItem> items, OriginTable& origins);

/// The file that the symbol table gives a static symbol, and by that its neighbours.
void attribute_by_symbols(const ObjectContents& contents, std::span<SizeItem> items,
                          OriginTable& origins);

/// A function that calls a static one is of that one's source, and so is all between the two.
void attribute_by_calls(const ObjectContents& contents, std::span<SizeItem> items,
                        OriginTable& origins);

/// If the symbol table names one source that is not the run-time library's, the user's code is
/// that.
void attribute_to_only_source(const ObjectContents& contents, std::span<SizeItem> items,
                              OriginTable& origins);

/// owner_guess.cpp. The owner of named items, by their names and the order in which they were
/// linked. A dynamic program has little of the run-time library in it.
void guess_owners(const ObjectContents& contents, bool is_dynamic, std::span<SizeItem> items,
                  OriginTable& origins);

}  // namespace harness
