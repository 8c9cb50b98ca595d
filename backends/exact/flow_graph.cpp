#include "backends/exact/flow_graph.hpp"

#include <algorithm>
#include <iterator>

#include "harness/binary/elf_tables.hpp"
#include "harness/isa/linking.hpp"

namespace harness::exact {
namespace {

using TransferKind = isa::Transfer::Kind;

InstructionSet set_at(const ElfFile& elf, char mapping) {
  const InstructionSet set = isa::set_of_machine(elf.machine()).value_or(InstructionSet::Arm);
  return set == InstructionSet::Arm && mapping != 'a' ? InstructionSet::Thumb : set;
}

}  // namespace

MappingSymbols mapping_symbols_of(const ElfFile& elf) {
  MappingSymbols mapping;
  const std::vector<Section> sections = sections_of(elf);
  for (const Symbol& symbol : symbols_of(elf)) {
    if (symbol.mapping != 0 && symbol.section < sections.size() &&
        sections[symbol.section].executable()) {
      mapping[symbol.address] = symbol.mapping;
    }
  }
  return mapping;
}

FlowGraph::FlowGraph(const ElfFile& elf, const MappingSymbols& mapping,
                     std::vector<AddressRange> ranges, const std::set<uint64_t>& dead_ends) {
  const uint64_t entry = ranges.front().start;
  std::ranges::sort(ranges, {}, &AddressRange::start);
  for (const AddressRange& range : ranges) read(elf, mapping, range);
  start_ = index_at(entry);
  for (size_t index = 0; index < size(); ++index) {
    const isa::Transfer& transfer = nodes_[index].transfer;
    const bool is_jump = transfer.kind == TransferKind::Jump;
    const auto holds_target = [&](const AddressRange& range) {
      return range.start <= transfer.target && transfer.target < range.end;
    };
    if (is_jump && transfer.target && std::ranges::any_of(ranges, holds_target))
      link(index, index_at(*transfer.target));
    const bool goes_on =
        transfer.conditional || !(is_jump || transfer.kind == TransferKind::Return ||
                                  dead_ends.contains(nodes_[index].end));
    if (goes_on && index + 1 != start_) link(index, index + 1);
  }
  link_computed_jumps();
}

void FlowGraph::read(const ElfFile& elf, const MappingSymbols& mapping, AddressRange range) {
  isa::ItBlock it_block;
  for (uint64_t address = range.start; address < range.end;) {
    const auto next = mapping.upper_bound(address);
    const char kind = next != mapping.begin() ? std::prev(next)->second : 'x';
    if (kind == 'd') {
      address = next != mapping.end() ? next->first : range.end;
      continue;
    }
    isa::Instruction instruction =
        isa::decode(set_at(elf, kind), address, isa::as_bytes(elf.bytes_at(address)));
    if (instruction.bytes.empty()) return;
    it_block.apply(instruction);
    if (!isa::is_padding(instruction.set, instruction.bytes))
      nodes_.push_back(
          {.address = address, .end = instruction.end(), .transfer = instruction.transfer});
    address = instruction.end();
  }
}

void FlowGraph::link(size_t from, size_t to) {
  if (to >= size()) return;
  nodes_[from].next.push_back(to);
  nodes_[to].previous.push_back(from);
}

void FlowGraph::link_computed_jumps() {
  std::vector<size_t> labels;
  for (size_t index = 0; index < size(); ++index) {
    if (nodes_[index].previous.empty() && index != start_) labels.push_back(index);
  }
  for (size_t index = 0; index < size(); ++index) {
    if (nodes_[index].transfer.kind != TransferKind::Jump || nodes_[index].transfer.target)
      continue;
    for (const size_t label : labels) link(index, label);
  }
}

bool FlowGraph::is_call(size_t index) const {
  const Node& node = nodes_[index];
  return node.transfer.kind == TransferKind::Call ||
         (node.transfer.kind == TransferKind::Jump && node.next.empty());
}

size_t FlowGraph::index_at(uint64_t address) const {
  return static_cast<size_t>(std::ranges::lower_bound(nodes_, address, {}, &Node::address) -
                             nodes_.begin());
}

std::vector<size_t> FlowGraph::block_from(size_t join) const {
  std::vector<size_t> block = {join};
  for (const Node* node = &nodes_[join]; node->next.size() == 1 && !is_join(node->next.front());
       node = &nodes_[block.back()]) {
    block.push_back(node->next.front());
  }
  return block;
}

std::vector<size_t> FlowGraph::blocks_before(size_t join) const {
  std::vector<size_t> found = nodes_[join].previous;
  for (size_t done = 0; done < found.size(); ++done) {
    const std::vector<size_t>& sources = nodes_[found[done]].previous;
    if (sources.size() == 1 && nodes_[sources.front()].next.size() == 1)
      found.push_back(sources.front());
  }
  return found;
}

bool FlowGraph::leads(size_t from, size_t to, size_t avoided) {
  std::vector<bool>& reached = reached_[{from, avoided}];
  if (!reached.empty()) return reached[to];
  reached.resize(size());
  for (std::vector<size_t> waiting = {from}; !waiting.empty();) {
    const size_t index = waiting.back();
    waiting.pop_back();
    if (index >= size() || index == avoided || reached[index]) continue;
    reached[index] = true;
    waiting.insert(waiting.end(), nodes_[index].next.begin(), nodes_[index].next.end());
  }
  return reached[to];
}

}  // namespace harness::exact
