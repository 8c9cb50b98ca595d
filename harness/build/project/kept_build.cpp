#include "harness/build/project/kept_build.hpp"

#include <utility>

#include "harness/base/text.hpp"
#include "harness/build/project/cmake_files.hpp"
#include "harness/build/project/kept_folder.hpp"
#include "harness/build/project/missing.hpp"

namespace harness::build {
namespace {

constexpr size_t kMaxOutput = size_t{8} << 20U;

/// "12/40" or "30%" of the last line that starts as Ninja's or CMake's progress does.
std::string_view progress_in(std::string_view output) {
  const size_t start = output.rfind('[');
  if (start == std::string_view::npos || (start > 0 && output[start - 1] != '\n')) return {};
  const std::string_view count = trim(between(output.substr(start), "[", "]"));
  return count.find_first_not_of("0123456789/%") == std::string_view::npos ? count : "";
}

}  // namespace

KeptBuild::KeptBuild(const Context& context, Setting setting, const SourceTree& tree,
                     Checksum inputs)
    : context_(context),
      setting_(std::move(setting)),
      tree_(tree),
      inputs_(inputs),
      copy_(tree, path("src")) {
  for (const auto& [name, text] : scripts_of(setting_)) inputs_.add(text);
  inputs_.add(toolchain_file(setting_)).add(source_folder());
}

std::string KeptBuild::path(std::string_view name) const {
  return (setting_.folder + "/").append(name);
}

std::string KeptBuild::source_folder() const {
  return path_in_copy(tree_.folder, tree_, setting_.folder);
}

bool KeptBuild::prepare(bool from_scratch) {
  const bool has_other_inputs = read_file(path("inputs")) != inputs_.text();
  if (!from_scratch && !has_other_inputs && copy_.changes().empty()) {
    copy_.update();
    return false;
  }
  remove_path(path("inputs"));
  if (from_scratch || has_other_inputs) {
    if (context_.on_progress) context_.on_progress("copying");
    for (const std::string& name : list_folder(setting_.folder)) {
      if (name != "objects" && (name != "ccache" || has_other_inputs)) remove_path(path(name));
    }
    for (const char* name : {"bin", "build"}) make_folders(path(name));
    write_scripts();
    copy_.replace();
  } else {
    copy_.update();
  }
  write_new_file(path("inputs"), inputs_.text());
  return from_scratch || has_other_inputs;
}

void KeptBuild::write_scripts(const Words& macros) const {
  Setting setting = setting_;
  append(setting.flags, overriding(macros));
  for (const auto& [file, text] : scripts_of(setting)) write_new_file(file, text, 0700);
}

Outcome KeptBuild::attempt(const std::string& step, const Words& arguments,
                           const std::string& folder) const {
  const std::string activity = step == "build" ? "building" : "configuring";
  if (context_.on_progress) context_.on_progress(activity);
  std::string output;
  Command command{
      .arguments = {"/bin/sh", path("run")},
      .variables = {kJobsVariable + ("=" + context_.slots.path()),
                    kJobCountVariable + ("=" + std::to_string(jobs())),
                    kLogVariable + ("=" + (step == "build" ? path("compiler.log") : "")),
                    "NINJA_STATUS=[%f/%t] ", "PWD=" + folder,
                    "TMPDIR=" + context_.workspace.path()},
      .on_output =
          [&](std::string_view bytes) {
            output += bytes;
            if (output.size() > kMaxOutput) output.erase(0, kMaxOutput / 2);
            if (const std::string_view count = progress_in(bytes);
                context_.on_progress && !count.empty()) {
              context_.on_progress(activity + " " + std::string(count));
            }
          },
      .folder = folder};
  append(command.arguments, arguments);
  Outcome outcome = context_.workspace.run(command);
  outcome.messages.insert(0, output);
  write_new_file(path("output"), outcome.messages);
  return outcome;
}

std::string KeptBuild::run(const std::string& step, const Words& arguments,
                           const std::string& folder) {
  const Outcome outcome = attempt(step, arguments, folder);
  if (outcome.status == 0) return outcome.messages;

  std::string output = with_users_paths(outcome.messages);
  if (trim(output).empty()) output = "its exit status was " + std::to_string(outcome.status);
  const std::optional<Error> missing = find_missing(output, *setting_.target, tree_);
  // A compiler's message has the place, in case the header's name is only misspelt.
  if (!missing || step == "build") context_.messages.push_back(failure_messages(output));
  throw missing.value_or(
      Error("the project did not " + step + ": " + first_error_line(output), "see its messages"));
}

std::string KeptBuild::compiler_log() const { return read_file(path("compiler.log")).value_or(""); }

std::string KeptBuild::with_users_paths(std::string text) const {
  text = replace_all(std::move(text), path("src"), tree_.root);
  return replace_all(std::move(text), path(""), "");
}

std::string path_in_copy(const std::string& path, const SourceTree& tree,
                         const std::string& folder) {
  return folder + "/src" + path.substr(tree.root.size());
}

}  // namespace harness::build
