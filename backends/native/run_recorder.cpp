#include "backends/native/run_recorder.hpp"

namespace harness::native {

RunRecorder::RunRecorder(exact::SharedCounters& shared, RecorderOptions recording)
    : shared_(shared),
      recording_(std::move(recording)),
      blocks_(InstructionSet::X86_64, !recording_.function.empty(), edges_of(shared)),
      code_(InstructionSet::X86_64, code_options(shared, recording_.function), shared.regions) {}

// One map serves every process, so that each file's symbols are read once.
const trace::Block& RunRecorder::describe(const LoggedBlock& block) {
  std::vector<isa::RawInstruction> instructions;
  for (size_t start = 0; start < block.bytes.size();) {
    const size_t length = x86::split(std::string_view(block.bytes).substr(start)).bytes.size();
    instructions.push_back(
        {block.address + start, {reinterpret_cast<const uint8_t*>(&block.bytes[start]), length}});
    start += length;
  }
  if (instructions.empty()) instructions.push_back({block.address, {}});
  if (block.area == nullptr || !code_.needs_file(instructions)) {
    return blocks_.describe(instructions, {});
  }
  if (const CodeArea::Extent& extent = block.area->extent(); extent != mapped_) {
    mapped_ = extent;
    code_.map(extent.start, extent.end, extent.path, extent.offset);
    if (!extent.path.empty()) shared_.modules.add(extent.path);
  }
  return blocks_.describe(instructions, code_.locate(instructions));
}

std::unique_ptr<trace::EdgeRecorder> RunRecorder::take_recorder() {
  if (idle_recorders_.empty()) {
    return std::make_unique<trace::EdgeRecorder>(*edges_of(shared_), Core{});
  }
  std::unique_ptr<trace::EdgeRecorder> recorder = std::move(idle_recorders_.back());
  idle_recorders_.pop_back();
  return recorder;
}

void RunRecorder::release(std::unique_ptr<trace::EdgeRecorder> recorder) {
  idle_recorders_.push_back(std::move(recorder));
}

}  // namespace harness::native
