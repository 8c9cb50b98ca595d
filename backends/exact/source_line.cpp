#include "backends/exact/fault_site.hpp"

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/debug/debug_info.hpp"

namespace harness::exact {

std::string source_line(const std::string& path, uint64_t address) {
  const std::optional<DebugInfo> debug = DebugInfo::open(path);
  const DebugInfo::Frame frame = debug ? debug->line_at(address) : DebugInfo::Frame{};
  if (frame.line == 0) return "";
  return printable(file_name(frame.file.full())) + ":" + std::to_string(frame.line);
}

}  // namespace harness::exact
