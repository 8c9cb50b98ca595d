#include "backends/perf_event/sysfs.hpp"

#include <algorithm>
#include <cctype>

#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr std::string_view kDevices = "/sys/bus/event_source/devices";

std::string path_of(const Pmu& pmu, std::string_view entry) {
  return std::string(kDevices) + "/" + pmu.name + "/" + std::string(entry);
}

bool is_property(std::string_view name) {
  return name.ends_with(".scale") || name.ends_with(".unit") || name.ends_with(".per-pkg") ||
         name.ends_with(".snapshot");
}

}  // namespace

bool is_plain_name(std::string_view text) {
  return !text.empty() && text.front() != '.' &&
         std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
         });
}

const std::vector<Pmu>& Sysfs::pmus() {
  if (pmus_) return *pmus_;
  pmus_.emplace();
  for (std::string& name : kernel_.names_in(std::string(kDevices))) {
    Pmu pmu{.name = std::move(name)};
    const auto type = parse_number<uint32_t>(kernel_.text_of(path_of(pmu, "type")).value_or(""));
    if (!type) continue;
    pmu.type = *type;
    if (const auto cpus = kernel_.text_of(path_of(pmu, "cpus"))) {
      pmu.cpus = parse_cpu_list(*cpus).value_or(std::vector<int>());
      if (pmu.cpus.empty()) continue;
      pmu.is_core = true;
    } else {
      pmu.is_core = pmu.name == "cpu" || pmu.name.starts_with("armv");
      pmu.is_shared = !pmu.is_core && kernel_.text_of(path_of(pmu, "cpumask")).has_value();
    }
    pmus_->push_back(std::move(pmu));
  }
  return *pmus_;
}

const Pmu* Sysfs::find(std::string_view name) { return find_by(pmus(), &Pmu::name, name); }

std::vector<const Pmu*> Sysfs::cores() {
  std::vector<const Pmu*> found;
  for (const Pmu& pmu : pmus()) {
    if (pmu.is_core) found.push_back(&pmu);
  }
  return found;
}

std::vector<const Pmu*> Sysfs::cores_or_default() {
  return cores().empty() ? std::vector<const Pmu*>{nullptr} : cores();
}

std::vector<std::string> Sysfs::event_names(const Pmu& pmu) {
  std::vector<std::string> names = kernel_.names_in(path_of(pmu, "events"));
  std::erase_if(names, is_property);
  return names;
}

std::vector<std::string> Sysfs::term_names(const Pmu& pmu) {
  return kernel_.names_in(path_of(pmu, "format"));
}

std::optional<std::string> Sysfs::event(const Pmu& pmu, std::string_view name,
                                        std::string_view property) {
  if (!is_plain_name(name) || is_property(name)) return std::nullopt;
  return kernel_.text_of(path_of(pmu, "events/").append(name).append(property));
}

std::optional<std::string> Sysfs::format(const Pmu& pmu, std::string_view term) {
  if (!is_plain_name(term)) return std::nullopt;
  return kernel_.text_of(path_of(pmu, "format/").append(term));
}

}  // namespace harness::perf_event
