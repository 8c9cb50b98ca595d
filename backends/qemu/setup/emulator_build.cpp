#include "backends/qemu/setup/emulator_build.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "backends/qemu/emulator.hpp"
#include "backends/qemu/setup/apt.hpp"
#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"

namespace harness::qemu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBinaryPackage = "qemu-user";

/// The source package asks for a hundred more, which only its other programs need.
Words build_tools() {
  return {"dpkg-dev",    "gcc",     "libc6-dev",    "libglib2.0-dev", "meson",
          "ninja-build", "pkgconf", "python3-venv", "zlib1g-dev"};
}

std::string cache_folder() {
  std::string folder = built_emulators_folder();
  if (!folder.empty()) return folder;
  throw Error("there is no cache folder to keep emulators in", "set HOME or XDG_CACHE_HOME");
}

/// Held until the descriptor closes.
Descriptor lock_cache(const std::string& folder, const SetupOutput& output) {
  std::error_code error;
  fs::create_directories(folder, error);
  Descriptor lock(::open((folder + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) {
    throw Error(
        "cannot write in " + quote(folder) + ": " + errno_text(error ? error.value() : errno),
        "set XDG_CACHE_HOME to a folder that you may write to");
  }
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    output.say("Waiting for another harness setup to finish");
    ::flock(lock.get(), LOCK_EX);
  }
  return lock;
}

bool loads_plugin(const std::string& path, const Target& target) {
  try {
    return examine_emulator(path, target).plugin_api.has_value();
  } catch (const Error&) {
    return false;
  }
}

/// The steps that run QEMU's own build. Each leaves a stamp when it is complete.
class SourceBuild {
 public:
  SourceBuild(const fs::path& work, const SetupOutput& output)
      : output_(output),
        log_(work / "log"),
        // QEMU's build refuses such a path. In a temporary folder it cannot be taken up again.
        place_(work.string().find_first_of(" \t:") == std::string::npos
                   ? work
                   : fs::path(workspace_.path())) {}

  void unpack(const std::string& description) {
    if (is_done("source", description)) return;
    output_.say("Unpacking " + file_name(description));
    fs::remove(place_ / "build.done");
    run("unpack", place_, {"dpkg-source", "--no-copy", "--extract", description, "source"});
    write_new_file(place_ / "source.done", description);
  }

  void configure(const Words& options) {
    if (is_done("build", join(options, " "))) return;
    output_.say("Configuring");
    fs::create_directories(place_ / "build");
    Words command = {"../source/configure", "--python=/usr/bin/python3"};
    append(command, options);
    run("configure", place_ / "build", command);
    write_new_file(place_ / "build.done", join(options, " "));
  }

  /// Returns the folder that has the programs.
  fs::path compile(const Words& programs) {
    output_.say("Compiling");
    Words command = {"ninja"};
    append(command, programs);
    run("compile", place_ / "build", command);
    return place_ / "build";
  }

 private:
  /// If the step is not complete, what there is of it is removed.
  [[nodiscard]] bool is_done(const std::string& step, const std::string& stamp) const {
    if (read_file(place_ / (step + ".done")) == stamp) return true;
    fs::remove(place_ / (step + ".done"));
    fs::remove_all(place_ / step);
    return false;
  }

  void note_line(std::string_view line) const {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 3 || words[0] != "step") return;
    const auto done = parse_number<size_t>(words[1]);
    const auto total = parse_number<size_t>(words[2]);
    if (done && total) output_.show_progress(*done, *total);
  }

  void run(const std::string& verb, const fs::path& folder, const Words& arguments) const {
    // The user's compilers, flags and Python are for other work.
    Words command = {"env",
                     "-C",
                     folder,
                     "-i",
                     "PATH=/usr/bin:/bin",
                     "LC_ALL=C.UTF-8",
                     "TMPDIR=" + workspace_.path(),
                     "NINJA_STATUS=step %f %t "};
    append(command, arguments);
    std::string log;
    size_t noted = 0;
    const auto on_output = [&](std::string_view bytes) {
      log += bytes;
      for (size_t end = 0; (end = log.find('\n', noted)) != std::string::npos; noted = end + 1) {
        note_line(std::string_view(log).substr(noted, end - noted));
      }
    };
    const Outcome outcome = workspace_.run({.arguments = command, .on_output = on_output});
    if (outcome.status == 0) return;
    write_new_file(log_, log + outcome.messages, 0644);
    throw Error("could not " + verb + " QEMU",
                "see " + quote(log_.string()) + ", then run harness setup again");
  }

  Workspace workspace_;
  const SetupOutput& output_;
  fs::path log_;
  fs::path place_;
};

/// The path of the .dsc file, which is fetched once.
std::string source_package(const fs::path& work, const SetupOutput& output) {
  const fs::path folder = work / "package";
  const fs::path stamp = work / "package.done";
  if (const auto path = read_file(stamp); path && file_exists(*path)) return *path;
  output.say(std::string("Fetching the source of ") + kBinaryPackage);
  fs::remove_all(folder);
  fs::create_directories(folder);
  std::string path = fetch_source(kBinaryPackage, folder);
  write_new_file(stamp, path);
  return path;
}

/// QEMU's `configure` would fetch the Python modules that the system lacks.
Words tools_for(const std::string& description) {
  Words tools = build_tools();
  for (const std::string& name : build_dependencies(read_file(description).value_or(""))) {
    if (name.starts_with("python3-") && !contains(name, "sphinx")) add_once(tools, name);
  }
  return tools;
}

}  // namespace

Words build_steps() {
  const Words tools = missing_packages(build_tools());
  return {std::string("fetch the source package of ") + kBinaryPackage +
              " from this system's apt archives",
          "install with apt" + (tools.empty() ? " " : ": " + join(tools, " ") + ", and ") +
              "any Python modules that its build lacks",
          "compile for some minutes, and keep the programs in " + printable(cache_folder())};
}

Words configure_options(const std::vector<const Target*>& targets) {
  const Words builds = transformed(targets, [](auto* target) { return emulator_build(*target); });
  return {"--enable-plugins", "--target-list=" + join(builds, ",")};
}

void build_emulators(const std::vector<const Target*>& targets, const SetupOutput& output) {
  const fs::path folder = cache_folder();
  const Descriptor lock = lock_cache(folder, output);
  Words programs;
  for (const Target* target : targets) {
    // Whoever held the lock may have built it.
    if (!loads_plugin(folder / target->emulator, *target)) programs.push_back(target->emulator);
  }
  if (programs.empty()) return;

  const fs::path work = folder / "work";
  const std::string description = source_package(work, output);
  if (const Words tools = missing_packages(tools_for(description)); !tools.empty()) {
    install_packages(tools, output);
  }
  Words options = configure_options(targets);
  append(options, {"--without-default-features", "--disable-download", "--disable-debug-info",
                   "--disable-docs", "--disable-werror", "--disable-install-blobs"});
  SourceBuild build(work, output);
  build.unpack(description);
  build.configure(options);
  const fs::path built = build.compile(programs);
  for (const Target* target : targets) {
    if (std::ranges::count(programs, target->emulator) == 0) continue;
    const Emulator emulator = examine_emulator(built / target->emulator, *target);
    if (!emulator.plugin_api) throw Error(emulator.plugin_problem, emulator.plugin_remedy);
    write_new_file(folder / target->emulator, read_file(emulator.path).value(), 0755);
  }
  fs::remove_all(work);
}

}  // namespace harness::qemu
