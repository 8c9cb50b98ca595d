#include "harness/trace/edge_table.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <unordered_map>

namespace harness::trace {
namespace {

/// A block's entry is this, then its instructions' lengths, then their bytes.
struct BlockHeader {
  uint64_t address;
  uint64_t bias;
  uint32_t module;
  uint16_t instructions;
  uint8_t branches;
  uint8_t set;
};

template <typename T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

void add_models(ModelCounts& sum, const ModelCounts& counts) {
  for (const auto count : kModelCounts) sum.*count += counts.*count;
}

/// Adds up the passages that threads, processes and contexts have recorded apart.
void finish(EdgeTables::Part& part) {
  std::vector<EdgeCount>& passages = part.flow.edges;
  const auto key = [](const EdgeCount& one) { return std::tie(one.block, one.from, one.first); };
  std::sort(passages.begin(), passages.end(), [&](const EdgeCount& first, const EdgeCount& second) {
    return key(first) < key(second);
  });
  std::vector<EdgeCount> merged;
  for (const EdgeCount& passage : passages) {
    if (merged.empty() || key(merged.back()) != key(passage)) {
      merged.push_back(passage);
    } else {
      merged.back().count += passage.count;
    }
  }
  std::erase_if(merged, [](const EdgeCount& passage) { return passage.count == 0; });
  passages = std::move(merged);
  part.counts.rep_halves = part.flow.counts.rep_iterations;
  part.flow.counts.rep_iterations /= 2;
}

}  // namespace

uint32_t EdgeTable::append(std::string_view entry) {
  const std::span<uint64_t> words = words_.take(1 + (entry.size() + kWord - 1) / kWord);
  if (words.empty()) return 0;
  words.front() = entry.size();
  std::memcpy(words.data() + 1, entry.data(), entry.size());
  return words_.number_of(words.data());
}

uint32_t EdgeTable::add_block(const Block& block,
                              std::span<const isa::RawInstruction> instructions) {
  const BlockHeader header = {block.address,      block.place.bias,
                              block.place.module, static_cast<uint16_t>(instructions.size()),
                              block.branches,     static_cast<uint8_t>(block.set)};
  std::string entry(bytes_of(std::span(&header, 1)));
  for (const isa::RawInstruction& one : instructions) entry += static_cast<char>(one.bytes.size());
  for (const isa::RawInstruction& one : instructions) entry += bytes_of(one.bytes);
  return append(entry);
}

uint32_t EdgeTable::add_nest(std::span<const RegionTable::Id> regions) {
  return append(bytes_of(regions));
}

class EdgeTable::Reader {
 public:
  explicit Reader(const EdgeTable& book) : book_(book) {}

  EdgeTables read() && {
    for (const Step& step : book_.steps_.all()) {
      if (step.edge != 0) add_step(step);
    }
    for (EdgeTables::Part& part : flows_.phases) {
      std::vector<EdgeCount>& all = flows_.whole.flow.edges;
      all.insert(all.end(), part.flow.edges.begin(), part.flow.edges.end());
      add_models(flows_.whole.flow.counts, part.flow.counts);
      flows_.whole.counts.instructions += part.counts.instructions;
      flows_.whole.counts.branches += part.counts.branches;
      finish(part);
    }
    finish(flows_.whole);
    finish(flows_.watched);
    for (auto& [id, part] : flows_.regions) finish(part);
    return std::move(flows_);
  }

 private:
  [[nodiscard]] std::string_view entry_at(uint32_t place) const {
    if (place == 0) return {};
    const uint64_t* const words = &book_.words_.all()[place - 1];
    return {reinterpret_cast<const char*>(words + 1), static_cast<size_t>(words[0])};
  }

  /// Processes add the same code again, and it gets one index.
  uint32_t index_of(uint32_t id) {
    if (id == EdgeCount::kNoBlock) return id;
    const std::string_view entry = entry_at(id);
    const auto [known, is_new] = indexes_.emplace(entry, flows_.code.size());
    if (!is_new) return known->second;
    BlockHeader header{};
    std::memcpy(&header, entry.data(), sizeof header);
    const std::string_view lengths = entry.substr(sizeof header, header.instructions);
    flows_.code.push_back({static_cast<InstructionSet>(header.set),
                           header.address,
                           std::string(entry.substr(sizeof header + lengths.size())),
                           {lengths.begin(), lengths.end()},
                           header.module,
                           header.bias});
    branches_.push_back(header.branches);
    return known->second;
  }

  void add_step(const Step& step) {
    const EdgeCount passage = {index_of(static_cast<uint32_t>(step.edge >> 32U)),
                               index_of(static_cast<uint32_t>(step.edge)),
                               static_cast<uint32_t>(step.place), step.count};
    const auto times = static_cast<uint64_t>(step.count);
    const uint64_t length = flows_.code[passage.block].lengths.size() - passage.first;
    const auto add_to = [&](EdgeTables::Part& part) {
      if (length != 0) part.flow.edges.push_back(passage);
      add_models(part.flow.counts, step.counts);
      part.counts.instructions += times * length;
      part.counts.branches += length != 0 ? times * branches_[passage.block] : 0;
    };
    const Context context = Context::unpacked(static_cast<uint32_t>(step.place >> 32U));
    add_to(flows_.phases.at(context.phase));
    if (context.is_watched) add_to(flows_.watched);
    if (context.is_paused) return;
    for (std::string_view nest = entry_at(context.nest); !nest.empty();
         nest.remove_prefix(sizeof(RegionTable::Id))) {
      RegionTable::Id region = 0;
      std::memcpy(&region, nest.data(), sizeof region);
      add_to(flows_.regions[region]);
    }
  }

  const EdgeTable& book_;
  EdgeTables flows_;
  std::unordered_map<std::string_view, uint32_t> indexes_;
  std::vector<uint64_t> branches_;  // by index
};

std::optional<EdgeTables> EdgeTable::read() const {
  if (words_.overflowed() || steps_.overflowed()) return std::nullopt;
  return Reader(*this).read();
}

}  // namespace harness::trace
