#include "backends/qemu/setup/apt.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// The path that apt's configuration gives for a name such as "Dir::Etc::SourceParts/d".
std::string configured_path(const std::string& name) {
  const std::string answer =
      capture({"apt-config", "shell", "PATH", name}).value_or(Captured{}).output;
  return std::string(between(answer, "PATH='", "'"));
}

/// A list of sources, in either of apt's formats, in which each archive of binaries also serves
/// their sources.
std::string with_source_archives(std::string_view list) {
  std::string result;
  for (const std::string_view line : split(list, '\n')) {
    const std::string_view text = trim(line);
    if (lower_case(text).starts_with("types:")) {
      result += "Types: deb deb-src\n";
    } else if (text.starts_with("deb ") || text.starts_with("deb\t")) {
      result.append(text).append("\ndeb-src").append(text.substr(3)) += '\n';
    } else if (!text.starts_with("deb-src")) {
      result.append(line) += '\n';
    }
  }
  return result;
}

/// Makes a state of its own for apt in `folder`, and returns the command that uses it.
Words private_apt(const std::string& folder) {
  for (const char* part : {"/sources", "/lists/partial", "/cache"}) {
    std::filesystem::create_directories(folder + part);
  }
  const auto copy = [](const std::string& from, const std::string& to) {
    write_new_file(to, with_source_archives(read_file(from).value_or("")));
  };
  copy(configured_path("Dir::Etc::SourceList/f"), folder + "/sources.list");
  const std::filesystem::path parts = configured_path("Dir::Etc::SourceParts/d");
  for (const std::string& name : list_folder(parts)) {
    copy(parts / name, std::filesystem::path(folder) / "sources" / name);
  }
  // The system's hooks would tidy or index the system's own cache.
  write_new_file(folder + "/apt.conf",
                 "#clear APT::Update::Pre-Invoke;\n"
                 "#clear APT::Update::Post-Invoke;\n"
                 "#clear APT::Update::Post-Invoke-Success;\n");
  return {"apt-get",
          "-qq",
          "-c" + folder + "/apt.conf",
          "-oDir::Etc::SourceList=" + folder + "/sources.list",
          "-oDir::Etc::SourceParts=" + folder + "/sources",
          "-oDir::State::Lists=" + folder + "/lists",
          "-oDir::State::status=/dev/null",
          "-oDir::Cache=" + folder + "/cache",
          "-oAcquire::Languages=none",
          "-oAcquire::Retries=3"};
}

/// The first of apt's lines that starts with `mark`, without that; empty if there is none.
std::string apt_complaint(std::string_view messages, std::string_view mark) {
  for (const std::string_view line : split(messages, '\n')) {
    if (line.starts_with(mark)) return printable(line.substr(3));
  }
  return "";
}

}  // namespace

bool has_apt() { return find_program("apt-get") && find_program("dpkg-query"); }

Words missing_packages(const Words& packages) {
  Words command = {"dpkg-query", "--show", "--showformat=<${db:Status-Status} ${Package}>\n"};
  append(command, packages);
  const std::string known = capture(command).value_or(Captured{}).output;
  Words missing = packages;
  std::erase_if(missing, [&](const std::string& name) {
    return contains(known, "<installed " + name + ">");
  });
  return missing;
}

void install_packages(const Words& packages, const SetupOutput& output) {
  const std::string names = join(packages, " ");
  const bool is_root = ::geteuid() == 0;
  if (!is_root && !find_program("sudo")) {
    throw Error("packages are missing, and there is no sudo",
                "run this as root, then harness setup again: apt-get update && apt-get install "
                "--no-install-recommends " +
                    names);
  }
  output.say((is_root ? "Installing " : "Installing through sudo: ") + names);
  const auto apt = [&](const std::string& arguments) {
    const std::string command = std::string(is_root ? "" : "sudo ") +
                                "env DEBIAN_FRONTEND=noninteractive apt-get -qq "
                                "-oDPkg::Lock::Timeout=300 " +
                                arguments + " </dev/null >/dev/null";
    const int status = shell_status(std::system(command.c_str()));
    if (signal_in_status(status) == SIGINT) throw Interrupted{SIGINT};
    return status == 0;
  };
  apt("update");  // one unreachable archive fails it, though the others may do
  if (apt("install --yes --no-install-recommends " + names)) return;
  throw Error("apt could not install " + names,
              "see its messages above, then run harness setup again");
}

std::string fetch_source(const std::string& package, const std::string& folder) {
  Workspace workspace;
  const Words apt = private_apt(workspace.path());
  const auto run = [&](const Words& arguments) {
    Words command = {"env", "-C", folder};
    append(command, apt);
    append(command, arguments);
    return workspace.run({.arguments = command, .variables = {"LC_ALL=C"}});
  };
  const Outcome listed = run({"update"});
  const Outcome fetched = run({"source", "--download-only", package});
  for (const std::string& name : list_folder(folder)) {
    if (fetched.status == 0 && name.ends_with(".dsc")) return std::filesystem::path(folder) / name;
  }
  std::string cause = apt_complaint(fetched.messages, "E: Failed to fetch");
  if (cause.empty()) cause = apt_complaint(listed.messages, "W: Failed to fetch");
  if (cause.empty()) cause = apt_complaint(listed.messages + fetched.messages, "E: ");
  throw Error(
      "apt could not fetch the source of " + package + " (" + cause + ")",
      "check the network and that apt's archives serve sources, then run harness setup again");
}

Words build_dependencies(std::string_view description) {
  Words names;
  const std::string lines = "\n" + std::string(description);
  for (std::string_view entry : split(between(lines, "\nBuild-Depends:", "\n"), ',')) {
    entry = trim(entry);
    entry = entry.substr(0, entry.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-."));
    if (!entry.empty()) names.emplace_back(entry);
  }
  return names;
}

}  // namespace harness::qemu
