#include "harness/build/project/project_builder.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/libraries.hpp"
#include "harness/build/object_cache.hpp"
#include "harness/build/project/cmake_build.hpp"
#include "harness/build/project/cmake_files.hpp"
#include "harness/build/project/command_build.hpp"
#include "harness/build/project/outside.hpp"

namespace harness::build {
namespace {

/// Whether the program or one of its libraries has markers.
bool has_markers(const std::string& program, const Target& target) {
  const LoadedFiles files = files_loaded_with(program, {.triplet = target.triplet});
  return std::ranges::any_of(files.paths, [&](const std::string& path) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    return elf && !elf->notes("harness").empty();
  });
}

/// Where this machine's compiler looks for headers and libraries, though no flag says so.
Words folders_from_variables() {
  const Environment environment = current_environment();
  Words folders;
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const std::string list = lookup(environment, name).value_or("");
    for (const std::string_view folder : split(list, ':')) {
      if (folder.starts_with('/')) folders.emplace_back(folder);
    }
  }
  return folders;
}

/// Puts the program at `path`. One that finds libraries from its own place must stay there.
void take_program(const std::string& built, const std::string& name, const Target& target,
                  const std::string& path) {
  const std::optional<ElfFile> elf = ElfFile::open(built);
  if (!elf || elf->type() == ET_REL) {
    throw Error(quote(name) + " is not a program in ELF format",
                "give --run the executable itself, not a script or an image of it");
  }
  if (elf->machine() != target.elf_machine || elf->bits() != target.bits ||
      (is_bare_metal(target) && !elf->interpreter().empty())) {
    throw Error(quote(name) + " was not built for " + target.name,
                "let the project use the compilers that it is given");
  }
  Words folders = elf->dynamic_strings(DT_RUNPATH);
  append(folders, elf->dynamic_strings(DT_RPATH));
  if (!contains(join(folders, ":"), "ORIGIN") || ::symlink(built.c_str(), path.c_str()) != 0)
    write_new_file(path, elf->image(), 0777);
}

/// A dependency keeps its own flags, but for those on which all code in a program must agree.
Recipe recipe_of_dependency(const Recipe& user, const std::string& folder, const SourceTree& tree) {
  Recipe recipe = user;
  recipe.sources = {folder};
  recipe.project = Project{};
  Words flags = user.flags;
  const Words options = take_options(flags);
  recipe.flags = for_abi(flags);
  for (const std::string& flag : flags) {
    if (describes_machine(flag) || flag.starts_with("-stdlib=")) recipe.flags.push_back(flag);
  }
  for (const std::string& option : options) {
    // Any short word, such as N, is somewhere in a large project.
    if (contains(option_name(option), "_") && tree.words.contains(option_name(option)))
      recipe.flags.push_back(option);
  }
  return recipe;
}

}  // namespace

/// The build of one project, or of one dependency, for one recipe.
class ProjectBuilder::Job {
 public:
  Job(ProjectBuilder& owner, const KeptBuild::Context& context, Recipe recipe, Regions regions,
      const SourceTree& tree, const Words& prefixes)
      : context_(context), recipe_(std::move(recipe)), tree_(tree) {
    const Target& target = *recipe_.target;
    const Project& project = *recipe_.project;
    if (contains(recipe_.compiler, "/")) recipe_.compiler = absolute_path(recipe_.compiler);
    Checksum key;
    for (const Words& words :
         {Words{tree.folder, target.name, recipe_.compiler, project.command,
                project.command.empty() ? "" : project.run, recipe_.dynamic ? "" : "static",
                std::to_string(static_cast<int>(regions))},
          recipe_.flags, prefixes}) {
      for (const std::string& word : words) key.add(word).add("\n");
    }
    hold_folder(owner, key);

    const Locate locate = [this](const std::string& path) { return this->locate(path); };
    const Words definitions = take_options(recipe_.flags);
    if (project.command.empty()) {
      for (const std::string& option : definitions)
        options_.push_back({option, option_with_path(option, locate)});
    } else {
      macros_ = definitions;
    }
    recipe_.flags = with_paths(recipe_.flags, locate);
    append(outside_, prefixes);
    Setting setting{.target = &target,
                    .folder = folder_->path(),
                    .toolchain = owner.builder_.toolchain(recipe_, regions, context.messages),
                    .flags = overriding(macros_),
                    .prefixes = prefixes,
                    .is_static = !recipe_.dynamic && !is_bare_metal(target),
                    .command = project.command,
                    .may_build_tools = tree.words.contains("CMAKE_CROSSCOMPILING")};
    keep_objects(setting.toolchain);
    if (setting.toolchain.compiler.maps_paths) append(setting.flags, path_maps());
    const Checksum inputs = inputs_of(setting);
    build_.emplace(context, std::move(setting), tree, inputs);
  }

  /// Returns the prefix.
  std::string install() { return finished(install_with_cmake(*build_, options_)).path; }

  Product make(const std::string& path) {
    const Project& project = *recipe_.project;
    Words known = outside_;
    known.push_back(folder_->path());
    const Built built =
        finished(project.command.empty() ? build_with_cmake(*build_, options_, project.run)
                                         : build_with_command(*build_, project, known));
    take_program(built.path, file_name(built.path), *recipe_.target, path);
    note_idle_macros(built.macros);
    Product product{.has_regions = has_markers(built.path, *recipe_.target),
                    .facts = describe(built),
                    .vectors = build_->setting().toolchain.vectors,
                    .files_read = unknown_paths(build_->compiler_log(), known)};
    append(product.files_read, outside_);
    if (!is_cross(*recipe_.target)) append(product.files_read, folders_from_variables());
    for (const auto& file : tree_.files) {
      if (!is_within(tree_.root + file.first, tree_.folder))
        product.files_read.push_back(tree_.root + file.first);
    }
    if (!project.command.empty() && !contains(fact_text(product.facts, "flags"), "-O"))
      context_.messages.emplace_back("the build does not optimise; for that, give --opt O2");
    return product;
  }

 private:
  void hold_folder(ProjectBuilder& owner, const Checksum& key) {
    std::unique_lock table_lock(owner.mutex_);
    Held& held = owner.held_[key.value()];
    table_lock.unlock();
    lock_ = std::unique_lock(held.mutex);
    if (!held.folder) held.folder.emplace(key, owner.workspace_);
    folder_ = &*held.folder;
  }

  std::string locate(const std::string& path) {
    const std::string moved = recipe_.folder + "/" + path;
    const bool is_moved = !recipe_.folder.empty() && !path.starts_with('/') && file_exists(moved);
    std::string real = identity_of(is_moved ? moved : path);
    if (is_within(real, tree_.root) && tree_.files.contains(real.substr(tree_.root.size())))
      return path_in_copy(real, tree_, folder_->path());
    outside_.push_back(real);
    return real;
  }

  /// harness's own objects are temporary, and the scripts outlive them.
  void keep_objects(Toolchain& tools) const {
    const std::string folder = folder_->path() + "/objects/";
    for (Words* words : {&tools.board, &tools.c.link_flags, &tools.cpp.link_flags}) {
      for (std::string& word : *words) {
        if (!is_within(word, context_.workspace.path())) continue;
        const std::string bytes = read_file(word).value_or("");
        word.replace(0, word.rfind('.'), folder + Checksum().add(bytes).text());
        make_folders(folder);
        if (!file_exists(word)) write_new_file(word, bytes);
      }
    }
  }

  /// __FILE__ holds no folder's name, and debug information names the user's files.
  [[nodiscard]] Words path_maps() const {
    const std::string& folder = folder_->path();
    if (contains(folder, "=")) return {};
    Words maps;
    if (!contains(tree_.root, "=")) maps = {"-fdebug-prefix-map=" + folder + "/src=" + tree_.root};
    for (const std::string& each :
         {folder, folder + "/src", path_in_copy(tree_.folder, tree_, folder)}) {
      if (!contains(each, "=")) add_once(maps, "-fmacro-prefix-map=" + each + "/=");
    }
    return maps;
  }

  [[nodiscard]] Checksum inputs_of(const Setting& setting) const {
    Checksum inputs;
    const Toolchain& tools = setting.toolchain;
    for (const Toolchain::Driver* driver : {&tools.c, &tools.cpp}) {
      if (!driver->obstacle.empty()) continue;
      Words command = driver->compiler;
      append(command, {driver == &tools.c ? "-xc" : "-xc++", "/dev/null"});
      add_toolchain(command, context_.workspace, inputs, "/");
    }
    inputs.add(tools.compiler.version);
    for (const std::string& name : Words{tools.compiler.c, tools.compiler.cpp, "cmake", "ninja"})
      add_files(find_program(name).value_or(""), inputs);
    for (const std::string& path : outside_) add_files(path, inputs);
    add_files(recipe_.target->linker_script, inputs);
    add_resources(inputs);
    for (const CMakeOption& option : options_) inputs.add(option.located);
    add_system_folders(*recipe_.target, inputs);
    add_variables(tree_, setting.command.empty(), inputs);
    return inputs;
  }

  [[nodiscard]] Built finished(Built built) const {
    if (built.is_new) folder_->trim_cache();
    return built;
  }

  /// A misspelt option would otherwise pass for a macro without a word.
  void note_idle_macros(const Words& macros) const {
    for (const std::string& macro : macros) {
      const std::string name(between(macro, "-D", "=("));
      const auto mentions_it = [&](const auto& file) {
        return (language_of(file.first) || is_header(file.first)) &&
               contains(read_file(tree_.root + file.first).value_or(""), name);
      };
      if (name.starts_with('_') || std::ranges::any_of(tree_.files, mentions_it)) continue;
      const std::string suggestion =
          did_you_mean(near_names(name, {tree_.words.begin(), tree_.words.end()}, 1));
      context_.messages.push_back("the project has no option " + quote(name) +
                                  ", and none of its sources has such a macro" +
                                  (suggestion.empty() ? "" : "; " + suggestion));
    }
  }

  [[nodiscard]] Facts describe(const Built& built) const {
    const Toolchain& tools = build_->setting().toolchain;
    // The order is that of the command: a later flag wins.
    Words flags = target_flags(*recipe_.target);
    std::erase_if(flags, [&](const std::string& flag) { return !is_among(flag, tools.flags); });
    Words users = tools.flags;
    std::erase_if(users, [&](const std::string& flag) { return is_among(flag, flags); });
    for (const Words& words : {built.flags, users, built.macros, macros_}) append(flags, words);
    Facts facts = {{"compiler", built.has_cpp ? tools.compiler.cpp : tools.compiler.c},
                   {"compiler_version", tools.compiler.version},
                   {"flags", build_->with_users_paths(join(flags, " "))},
                   {"sources", recipe_.sources.front()}};
    const Project& project = *recipe_.project;
    for (const auto& [name, text] :
         {std::pair<std::string, std::string>{
              "run", project.run.empty() ? file_name(built.path) : project.run},
          {"command", project.command},
          {"options", join(built.options, " ")},
          {"with", join(project.dependencies, " ")}}) {
      if (!text.empty()) facts.emplace_back(name, text);
    }
    return facts;
  }

  const KeptBuild::Context& context_;
  Recipe recipe_;
  const SourceTree& tree_;
  std::unique_lock<std::mutex> lock_;
  const KeptFolder* folder_ = nullptr;
  std::vector<CMakeOption> options_;
  Words macros_;
  Words outside_;  // the user's files and folders that the build reads, beside the tree
  std::optional<KeptBuild> build_;
};

Product ProjectBuilder::build(const Recipe& recipe, Regions regions, const std::string& path,
                              Words& messages, const OnProgress& on_progress) {
  const SourceTree tree = read_tree(recipe.sources.front(), *recipe.project);
  Words prefixes;
  for (const std::string& folder : recipe.project->dependencies) {
    if (!file_exists(folder + "/CMakeLists.txt")) {
      prefixes.push_back(identity_of(folder));
      continue;
    }
    const OnProgress named = [&](const std::string& step) {
      if (on_progress) on_progress(file_name(identity_of(folder)) + ": " + step);
    };
    const KeptBuild::Context context{workspace_, slots_, named, messages};
    try {
      const SourceTree its_tree = read_tree(folder, {});
      Job job(*this, context, recipe_of_dependency(recipe, folder, its_tree), Regions::Markers,
              its_tree, prefixes);
      prefixes.push_back(job.install());
    } catch (const Error& error) {
      throw Error("in " + quote(folder) + ", " + error.cause(), error.remedy());
    }
  }
  const KeptBuild::Context context{workspace_, slots_, on_progress, messages};
  return Job(*this, context, recipe, regions, tree, prefixes).make(path);
}

}  // namespace harness::build
