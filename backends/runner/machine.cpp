#include "backends/runner/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness {

std::string cpu_model(std::string_view cpuinfo) {
  std::vector<std::string> names;
  std::vector<std::string> parts;  // ARM has no useful name, only the fields of MIDR
  std::string implementer;
  for (const std::string_view line : split(cpuinfo, '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string_view key = trim(line.substr(0, colon));
    const std::string value(trim(line.substr(colon + 1)));
    if (key == "model name" || key == "uarch") add_once(names, value);
    if (key == "CPU implementer") implementer = "implementer " + value + " part ";
    if (key == "CPU part") add_once(parts, implementer + value);
  }
  return join(parts.empty() ? names : parts, " + ");
}

Facts describe_machine() {
  utsname system{};
  ::uname(&system);
  Facts facts = {{"arch", std::string(system.machine)}};
  const std::string cpu = cpu_model(read_file("/proc/cpuinfo").value_or(""));
  if (!cpu.empty()) facts.emplace_back(fact::kCpu, cpu);
  facts.emplace_back("cpus", int64_t{::sysconf(_SC_NPROCESSORS_ONLN)});
  facts.emplace_back("kernel", std::string(system.release));
  return facts;
}

}  // namespace harness
