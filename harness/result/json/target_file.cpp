#include "harness/result/json/target_file.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/result/json/file.hpp"

namespace harness {
namespace {

constexpr std::string_view kShape =
    R"(write it as {"targets": [{"name": "mine", "like": "cortex-m4", "machine": "..."}]})";

/// A value in a file, and how to speak of it.
struct Value {
  const Json& json;
  std::string place;
  std::string folder;

  [[noreturn]] void reject(const std::string& wanted) const {
    throw Error(place + " is " + printable(json.dump().substr(0, 60)), "give " + wanted);
  }
  [[nodiscard]] std::string text() const {
    if (!json.is_string() || trim(json.get_ref<const std::string&>()).empty()) reject("some text");
    return std::string(trim(json.get_ref<const std::string&>()));
  }
  /// A program's name, or a path from the file's own folder.
  [[nodiscard]] std::string program() const {
    const std::string name = text();
    return contains(name, "/") && !name.starts_with('/') ? folder + "/" + name : name;
  }
  [[nodiscard]] uint64_t size() const {
    const auto bytes = parse_size(json.is_string() ? text() : json.dump());
    if (bytes.value_or(0) == 0) reject(R"(a size, such as "64K" or "512M")");
    return *bytes;
  }
  [[nodiscard]] std::vector<std::string> words() const {
    const auto is_text = [](const Json& word) { return word.is_string(); };
    if (!json.is_array() || !std::ranges::all_of(json, is_text)) {
      reject(R"(a list with one argument in each string: ["-a", "-b"])");
    }
    return json.get<std::vector<std::string>>();
  }
  [[nodiscard]] std::string path(const std::string& name) const {
    return name.starts_with('/') ? name : folder + "/" + name;
  }
  [[nodiscard]] std::vector<std::string> paths() const {
    std::vector<std::string> names = words();
    for (std::string& name : names) name = path(name);
    return names;
  }
};

template <auto Member, auto Read>
void set(Target& target, const Value& value) {
  target.*Member = (value.*Read)();
}

struct Key {
  std::string_view name;
  bool needs_bare_metal;
  void (*set)(Target&, const Value&);
};

constexpr auto kKeys = std::to_array<Key>({
    {"name", false, set<&Target::name, &Value::text>},
    {"like", false, [](Target&, const Value&) {}},
    {"description", false, set<&Target::description, &Value::text>},
    {"cpu", false, set<&Target::emulated_cpu, &Value::text>},
    {"emulator", false, set<&Target::emulator, &Value::program>},
    {"machine", true,
     [](Target& target, const Value& value) { set_machine(target, value.text()); }},
    {"ram", true, set<&Target::ram, &Value::size>},
    {"emulator_options", true, set<&Target::emulator_options, &Value::words>},
    {"core", false, [](Target& target, const Value& value) { target.core.name = value.text(); }},
    {"caches", false,
     [](Target& target, const Value& value) {
       target.core.caches = parse_caches(value.text(), value.place);
     }},
    {"compiler", false, set<&Target::compiler, &Value::program>},
    {"flags", false, set<&Target::flags, &Value::words>},
    {"link_flags", false, set<&Target::link_flags, &Value::words>},
    {"board_sources", true, set<&Target::board_sources, &Value::paths>},
    {"linker_script", true,
     [](Target& target, const Value& value) { target.linker_script = value.path(value.text()); }},
});

template <typename Targets>
const Target* find_target(const Targets& targets, std::string_view name) {
  const std::string wanted = lower_case(trim(name));
  return find_first(targets, [&](const Target& target) {
    return lower_case(target.name) == wanted ||
           (target.base.empty() && !wanted.empty() && target.debian_arch == wanted);
  });
}

/// The row with its keys in lower case. Throws Error for one that is not known.
Json with_known_keys(const Json& row, const std::string& place) {
  if (!row.is_object()) throw Error(place + " is not an object", std::string(kShape));
  const auto names = transformed(kKeys, [](const Key& key) { return std::string(key.name); });
  Json known = Json::object();
  for (const auto& [typed, value] : row.items()) {
    const std::string name = lower_case(trim(typed));
    if (!is_among(name, names)) {
      const std::string guess = did_you_mean(near_names(name, names, 1));
      throw Error(place + " has the unknown key " + quote(typed),
                  guess.empty() ? "use " + join(names, ", ") : guess);
    }
    if (known.contains(name)) throw Error(place + " has " + quote(name) + " twice", "drop one");
    known[name] = value;
  }
  if (!known.contains("name") || !known.contains("like")) {
    throw Error(place + R"( needs a "name", and a target that it is "like")", std::string(kShape));
  }
  return known;
}

Target read_target(const Json& typed, const std::string& place, const std::string& folder,
                   const std::vector<Target>& others) {
  const Json row = with_known_keys(typed, place);
  const auto value = [&](std::string_view key) {
    return Value{row[std::string(key)], quote(key) + " of " + place, folder};
  };
  const auto find = [&](const std::string& name) {
    const Target* const target = find_target(built_in_targets(), name);
    return target != nullptr ? target : find_target(others, name);
  };
  const Target* const like = find(value("like").text());
  if (like == nullptr) value("like").reject("one of the targets in harness list");
  const std::string name = value("name").text();
  if (find(name) != nullptr || name.find_first_of(", ") != std::string::npos ||
      printable(name) != name) {
    value("name").reject("a name that no other target has, with no comma or space");
  }
  Target target = *like;
  target.base = base_name(*like);
  target.description = "like " + like->name;
  for (const Key& key : kKeys) {
    if (!row.contains(key.name)) continue;
    if (key.needs_bare_metal && !is_bare_metal(*like)) {
      throw Error(value(key.name).place + " does not apply to a Linux target", "drop it");
    }
    key.set(target, value(key.name));
  }
  return target;
}

std::vector<std::string> target_files() {
  const Environment environment = current_environment();
  std::vector<std::string> files;
  std::string settings = lookup(environment, "XDG_CONFIG_HOME").value_or("");
  if (settings.empty()) settings = lookup(environment, "HOME").value_or("") + "/.config";
  if (const std::string own = settings + "/harness/targets.json"; file_exists(own)) {
    files.push_back(own);
  }
  const std::string listed = lookup(environment, "HARNESS_TARGETS").value_or("");
  for (const std::string_view path : split(listed, ':')) {
    const auto is_same = [&](const std::string& file) {
      return real_path(file) == real_path(std::string(path));
    };
    if (!path.empty() && std::ranges::none_of(files, is_same)) {
      files.emplace_back(path);
    }
  }
  return files;
}

const std::vector<Target>& own_targets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> read;
    for (const std::string& path : target_files()) {
      add_targets(read_text_file(path, "correct or unset HARNESS_TARGETS"), path, read);
    }
    return read;
  }();
  return targets;
}

}  // namespace

void add_targets(std::string_view text, const std::string& path, std::vector<Target>& targets) {
  const Json document = parse_json(text, path, std::string(kShape));
  check_format(document, "harness-targets", 1, path);
  const auto& members = document.get_ref<const Json::object_t&>();
  const auto is_list = [](const auto& member) { return lower_case(member.first) == "targets"; };
  const auto list = std::ranges::find_if(members, is_list);
  if (list == members.end() || !list->second.is_array()) {
    throw Error(quote(path) + " has no list of targets", std::string(kShape));
  }
  if (std::ranges::count_if(members, is_list) > 1) {
    throw Error(quote(path) + " has 'targets' twice", "make one list of them");
  }
  if (constexpr size_t kMaxTargets = 1'000; list->second.size() > kMaxTargets) {
    throw Error(quote(path) + " has more than " + plural(kMaxTargets, "target"), "drop some");
  }
  size_t number = 0;
  for (const Json& row : list->second) {
    const std::string place = "target " + std::to_string(++number) + " in " + quote(path);
    targets.push_back(read_target(row, place, folder_of(absolute_path(path)), targets));
  }
}

std::vector<const Target*> known_targets() {
  std::vector<const Target*> targets;
  for (const Target& target : built_in_targets()) targets.push_back(&target);
  for (const Target& target : own_targets()) targets.push_back(&target);
  return targets;
}

const Target& target_named(std::string_view name) {
  if (const Target* target = find_target(built_in_targets(), name)) return *target;
  if (const Target* target = find_target(own_targets(), name)) return *target;
  std::vector<std::string> names = transformed(known_targets(), &Target::name);
  throw Error("unknown target " + quote(name), "choose one of " + join(names, ", "));
}

BoardFlags read_board_flags(const std::string& folder, const std::string& board) {
  const std::string path = folder + "/boards.json";
  const std::string remedy = "install harness again";
  const Json table = parse_json(read_text_file(path, remedy), path, remedy);
  if (!table.contains(board)) throw Error(quote(path) + " has no board " + quote(board), remedy);
  const auto words = [&](const char* key) {
    const Json list = table[board].value(key, Json::array());
    return Value{list, quote(key) + " in " + quote(path), folder}.words();
  };
  BoardFlags flags{words("compile_flags"), words("link_flags")};
  const std::string include = "-I" + folder + "/";
  for (const std::string& name : words("include_folders")) flags.compile.push_back(include + name);
  return flags;
}

}  // namespace harness
