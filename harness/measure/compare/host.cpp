#include "harness/measure/compare/host.hpp"

namespace harness::measure {
namespace {

std::string best_of(Backends backends, bool (*suits)(const Capabilities&)) {
  for (const Backend* backend : by_rank(backends)) {
    if (suits(backend->can)) return backend->name;
  }
  return "";
}

}  // namespace

std::string Host::modelling_backend() const {
  return best_of(backends, [](const Capabilities& row) { return row.models; });
}

std::string Host::native_backend() const {
  return best_of(backends, [](const Capabilities& row) { return row.exact && !row.emulates; });
}

std::string Host::hardware_backend() const {
  return best_of(backends, [](const Capabilities& row) { return !row.exact && !row.own_probe; });
}

std::optional<Error> Host::obstacle(const std::string& name, const Target& target) const {
  for (const Backend& backend : backends) {
    const bool fits = is_bare_metal(target) ? backend.can.firmware : backend.can.programs;
    if (backend.name == name && fits) return backend.obstacle(target);
  }
  return Error("no such backend runs programs for " + target.name, "see harness list");
}

}  // namespace harness::measure
