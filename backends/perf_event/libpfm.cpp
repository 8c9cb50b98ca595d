#include "backends/perf_event/libpfm.hpp"

#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event::libpfm {
namespace {

bool start() {
  static const bool started = pfm_initialize() == PFM_SUCCESS;
  return started;
}

std::string text(const char* maybe) { return maybe == nullptr ? "" : maybe; }

std::optional<pfm_pmu_info_t> pmu_info(int number) {
  pfm_pmu_info_t info{};
  info.size = sizeof info;
  if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(number), &info) != PFM_SUCCESS) return std::nullopt;
  return info;
}

/// The tables of hardware events, whether or not this machine has the hardware.
std::vector<pfm_pmu_info_t> hardware_pmus() {
  std::vector<pfm_pmu_info_t> pmus;
  if (!start()) return pmus;
  for (int number = 0; number < PFM_PMU_MAX; ++number) {
    const auto info = pmu_info(number);
    if (info && info->type != PFM_PMU_TYPE_OS_GENERIC) pmus.push_back(*info);
  }
  return pmus;
}

std::optional<pfm_event_info_t> event_info(int index) {
  pfm_event_info_t info{};
  info.size = sizeof info;
  if (pfm_get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS) return std::nullopt;
  return info;
}

std::vector<pfm_event_info_t> events_of(const pfm_pmu_info_t& pmu) {
  std::vector<pfm_event_info_t> events;
  for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
    if (const auto info = event_info(index)) events.push_back(*info);
  }
  return events;
}

struct Attribute {
  std::string name;
  std::string description;
  bool is_mask = false;
};

std::vector<Attribute> attributes_of(const pfm_event_info_t& event) {
  std::vector<Attribute> attributes;
  for (int index = 0; index < event.nattrs; ++index) {
    pfm_event_attr_info_t info{};
    info.size = sizeof info;
    if (pfm_get_event_attr_info(event.idx, index, PFM_OS_NONE, &info) != PFM_SUCCESS) continue;
    attributes.push_back({text(info.name), text(info.desc), info.type == PFM_ATTR_UMASK});
  }
  return attributes;
}

/// "PMU::EVENT:MASK:ATTRIBUTE=VALUE" in pieces. A dot may stand for a colon.
struct Name {
  std::string_view pmu;
  std::string_view event;
  std::string_view head;  ///< up to the end of the event
  std::vector<std::string> attributes;
};

Name take_apart(std::string_view whole) {
  Name name;
  size_t start = 0;
  if (const size_t colons = whole.find("::"); colons != std::string_view::npos) {
    name.pmu = whole.substr(0, colons);
    start = colons + 2;
  }
  size_t end = whole.find_first_of(":.", start);
  name.head = whole.substr(0, end);
  name.event = name.head.substr(start);
  while (end != std::string_view::npos) {
    start = end + 1;
    end = whole.find_first_of(":.", start);
    const std::string_view attribute = whole.substr(0, end).substr(start);
    name.attributes.push_back(lower_case(attribute.substr(0, attribute.find('='))));
  }
  return name;
}

bool has_attributes(const pfm_event_info_t& event, const Name& name) {
  std::vector<std::string> known = {"u", "k", "h", "mg", "mh"};
  for (const Attribute& attribute : attributes_of(event)) {
    known.push_back(lower_case(attribute.name));
  }
  return std::ranges::all_of(name.attributes, [&](const std::string& one) {
    return one.starts_with("0x") || is_among(one, known);
  });
}

/// In "L2_LINES_IN:S" the tail reads like perf's modifiers, and is a unit mask. Moves such letters
/// back into the name.
void reclaim_letters(const pfm_event_info_t& event, std::string& name, std::string& modifiers) {
  std::vector<Attribute> attributes = attributes_of(event);
  std::ranges::stable_sort(attributes, std::greater(), [](auto& each) { return each.name.size(); });
  for (const Attribute& attribute : attributes) {
    const size_t position = modifiers.find(attribute.name);
    if (position == std::string::npos || (!attribute.is_mask && attribute.name != "e")) continue;
    modifiers.erase(position, attribute.name.size());
    name += ":" + attribute.name;
  }
}

[[noreturn]] void reject(const std::string& name, const pfm_event_info_t& event, int error) {
  std::vector<std::string> masks;
  for (const Attribute& attribute : attributes_of(event)) {
    if (attribute.is_mask) masks.push_back(text(event.name) + ":" + attribute.name);
  }
  std::string remedy = did_you_mean(near_names(name, masks));
  if (remedy.empty()) remedy = "'harness list --all' shows the events with their unit masks";
  throw Error("libpfm4 rejects the event " + quote(name) + ": " + pfm_strerror(error), remedy);
}

std::string implied_modifiers(const Name& name, const perf_event_attr& attributes) {
  const auto mentions = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::any_of(name.attributes, [&](auto& each) { return is_among(each, any); });
  };
  std::string letters;
  if (mentions({"u", "k", "h"})) {
    if (attributes.exclude_user == 0) letters += 'u';
    if (attributes.exclude_kernel == 0) letters += 'k';
    if (attributes.exclude_hv == 0) letters += 'h';
  }
  if (mentions({"mg", "mh"})) {
    if (attributes.exclude_guest == 0) letters += 'G';
    if (attributes.exclude_host == 0) letters += 'H';
  }
  return letters;
}

/// Newer versions of the library look for the core's own name in sysfs, and give up where the
/// kernel calls the PMU just "armv8_pmuv3". The event is then taken from the value of PMEVTYPER.
int encode_arm_event(const std::string& name, perf_event_attr& attributes, char*& full) {
  uint64_t code = 0;
  pfm_pmu_encode_arg_t argument{.codes = &code, .fstr = &full, .size = sizeof argument, .count = 1};
  const int error = pfm_get_os_event_encoding(name.c_str(), PFM_PLM3, PFM_OS_NONE, &argument);
  attributes.type = PERF_TYPE_RAW;
  attributes.config = code & 0xffffU;
  attributes.exclude_kernel = (code >> 31U & 1U) != 0;
  attributes.exclude_user = (code >> 30U & 1U) != 0;
  attributes.exclude_hv = (code >> 27U & 1U) == 0;
  return error;
}

/// Drops the privilege levels, which are decided later, and the attributes that are off.
std::string without_defaults(std::string_view full) {
  std::vector<std::string> kept;
  for (const std::string_view piece : split(full, ':')) {
    const std::string_view key = piece.substr(0, piece.find('='));
    const bool is_level = key != piece && is_among(key, {"u", "k", "h", "mg", "mh"});
    if (!is_level && !piece.ends_with("=0")) kept.emplace_back(piece);
  }
  return join(kept, ":");
}

}  // namespace

std::optional<Encoded> encode(const std::string& name, const std::string& modifiers) {
  if (!start()) return std::nullopt;
  const Name pieces = take_apart(name);
  int index = pfm_find_event(name.c_str());
  if (index < 0) index = pfm_find_event(std::string(pieces.head).c_str());
  const auto event = index < 0 ? std::nullopt : event_info(index);
  const auto pmu = event ? pmu_info(event->pmu) : std::nullopt;
  // LIBPFM_ENCODE_INACTIVE in the environment makes the library find other models' events too.
  if (!pmu || pmu->is_present == 0) return std::nullopt;

  Encoded encoded{.modifiers = modifiers, .is_shared = pmu->type == PFM_PMU_TYPE_UNCORE};
  std::string whole = name;
  reclaim_letters(*event, whole, encoded.modifiers);
  perf_event_attr attributes{};
  char* full = nullptr;
  pfm_perf_encode_arg_t argument{.attr = &attributes, .fstr = &full, .size = sizeof argument};
  int error = pfm_get_os_event_encoding(whole.c_str(), PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
  if (error == PFM_ERR_NOTSUPP && text(pmu->name).starts_with("arm_") && !encoded.is_shared) {
    error = encode_arm_event(whole, attributes, full);
  }
  const std::unique_ptr<char, void (*)(void*)> owner(full, std::free);
  if (encoded.is_shared) return encoded;
  if (error != PFM_SUCCESS) {
    if (!has_attributes(*event, pieces) && model_with(name)) return std::nullopt;
    reject(whole, *event, error);
  }
  encoded.code = {attributes.type, {attributes.config, attributes.config1, attributes.config2}};
  encoded.native = without_defaults(text(full));
  encoded.modifiers += implied_modifiers(pieces, attributes);
  return encoded;
}

std::optional<std::string> model_with(std::string_view name) {
  const Name pieces = take_apart(name);
  const std::string wanted = lower_case(pieces.event);
  std::optional<std::string> model;
  for (const pfm_pmu_info_t& pmu : hardware_pmus()) {
    if (!pieces.pmu.empty() && lower_case(pieces.pmu) != lower_case(text(pmu.name))) continue;
    for (const pfm_event_info_t& event : events_of(pmu)) {
      // Later tables are of newer models, which make better examples.
      if (lower_case(text(event.name)) == wanted && has_attributes(event, pieces)) {
        model = text(pmu.desc);
      }
    }
  }
  return model;
}

std::vector<Entry> entries() {
  std::vector<Entry> found;
  for (const pfm_pmu_info_t& pmu : hardware_pmus()) {
    if (pmu.is_present == 0) continue;
    for (const pfm_event_info_t& event : events_of(pmu)) {
      const Entry plain{text(event.name), text(pmu.name), text(event.desc),
                        pmu.type == PFM_PMU_TYPE_UNCORE};
      const size_t before = found.size();
      for (const Attribute& attribute : attributes_of(event)) {
        if (!attribute.is_mask) continue;
        found.push_back(
            {plain.name + ":" + attribute.name, plain.pmu, attribute.description, plain.is_shared});
      }
      if (found.size() == before) found.push_back(plain);
    }
  }
  return found;
}

std::vector<std::string> all_names() {
  std::vector<std::string> names;
  for (const pfm_pmu_info_t& pmu : hardware_pmus()) {
    for (const pfm_event_info_t& event : events_of(pmu)) names.push_back(text(event.name));
  }
  return names;
}

std::vector<std::string> detected_models() {
  std::vector<std::string> models;
  for (const pfm_pmu_info_t& pmu : hardware_pmus()) {
    if (pmu.is_present != 0 && pmu.type == PFM_PMU_TYPE_CORE) models.push_back(text(pmu.desc));
  }
  return models;
}

}  // namespace harness::perf_event::libpfm
