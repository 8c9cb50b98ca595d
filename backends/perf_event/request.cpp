#include "backends/perf_event/request.hpp"

#include <linux/perf_event.h>

namespace harness::perf_event {

bool names_levels(std::string_view modifiers) {
  return modifiers.find_first_of("ukh") != std::string_view::npos;
}

Exclusions exclusions_of(std::string_view modifiers) {
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string_view::npos; };
  const bool levels = names_levels(modifiers);
  return {.user = levels && !has('u'),
          .kernel = levels && !has('k'),
          .hypervisor = levels && !has('h'),
          .idle = has('I'),
          .host = has('G') && !has('H'),
          .guest = has('H') && !has('G')};
}

perf_event_attr attributes_of(const OpenRequest& request, Start start, bool leads) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = request.code.type;
  attributes.config = request.code.config[0];
  attributes.config1 = request.code.config[1];
  attributes.config2 = request.code.config[2];
  // Members are read one by one: a group read fails while an inheriting thread is exiting.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.inherit = true;
  attributes.disabled = leads;
  attributes.enable_on_exec = leads && start == Start::OnExec;
  attributes.pinned = leads && request.pinned;
  attributes.exclusive = leads && request.exclusive;
  attributes.exclude_user = request.excluded.user;
  attributes.exclude_kernel = request.excluded.kernel;
  attributes.exclude_hv = request.excluded.hypervisor;
  attributes.exclude_idle = request.excluded.idle;
  attributes.exclude_host = request.excluded.host;
  attributes.exclude_guest = request.excluded.guest;
  return attributes;
}

Handle open_event(Kernel& kernel, const OpenRequest& request, pid_t task, Start start, int leader) {
  perf_event_attr attributes = attributes_of(request, start, leader < 0);
  int outcome = kernel.open(attributes, task, -1, leader);
  // With E2BIG the kernel writes back the size that it knows. That will do if it loses no field.
  const uint32_t needed = attributes.config2 != 0 ? PERF_ATTR_SIZE_VER1 : PERF_ATTR_SIZE_VER0;
  if (outcome == -E2BIG && attributes.size >= needed && attributes.size < sizeof attributes) {
    outcome = kernel.open(attributes, task, -1, leader);
  }
  return {kernel, outcome};
}

OpenRequest placeholder() {
  return {.code = {PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}, .excluded = exclusions_of("u")};
}

}  // namespace harness::perf_event
