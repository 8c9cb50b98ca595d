#include "harness/measure/compare/revisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <iterator>
#include <map>
#include <span>

#include "harness/base/text.hpp"
#include "harness/git/checkout.hpp"
#include "harness/measure/compare/revision_paths.hpp"

namespace harness::measure {
namespace {

/// The files that an entry is built from, as the user named them.
Words sources_of(const Entry& entry) { return entry.recipe ? entry.recipe->sources : Words(); }

/// The working tree of the first source that is in one, or the tree that this is a submodule of if
/// another source is in that. Empty if no source is in any.
std::string top_of_sources(const Words& sources) {
  std::string top;
  for (const std::string& source : sources) {
    const std::string own = git::top_of(source);
    if (!own.empty() && (top.empty() || top.starts_with(own + "/"))) top = own;
  }
  return top;
}

Facts facts_of(const git::Commit& commit, bool is_dirty) {
  Facts facts = {{fact::kHash, commit.hash},
                 {fact::kTitle, commit.subject},
                 {fact::kDate, commit.date},
                 {fact::kDirty, is_dirty}};
  if (!commit.parent.empty()) facts.emplace_back(fact::kParent, commit.parent);
  return facts;
}

/// Whether the commit does not say all of what is built.
bool differs_from_head(const git::Repository& repository, const Words& sources) {
  Words listing = {"ls-files", "--others", "--"};
  for (const std::string& source : sources) {
    if (git::top_of(source) == repository.top() && !std::filesystem::is_directory(source))
      listing.push_back(real_path(source).value_or(repository.top() + "/.git"));
  }
  return repository.has_changes() || (listing.back() != "--" && !repository.run(listing).empty());
}

Words all_sources(const std::vector<Entry>& entries) {
  Words sources;
  for (const Entry& entry : entries) {
    for (const std::string& source : sources_of(entry)) add_once(sources, source);
  }
  return sources;
}

/// Sources outside any repository may still use the headers of the one that we are in.
std::string top_for_revisions(const Words& sources) {
  std::string top = top_of_sources(sources);
  if (top.empty()) top = git::top_of(".");
  if (!top.empty()) return top;
  throw Error("--rev needs a git repository, and neither the inputs nor this folder are in one",
              "run it in a clone; actions/checkout makes one only if git is installed");
}

class Revisions {
 public:
  Revisions(const CompareRequest& request, Workspace& workspace, const std::vector<Entry>& planned,
            const OnStatus& on_status)
      : request_(request),
        sources_(all_sources(planned)),
        repository_(top_for_revisions(sources_), workspace),
        revisions_(git::resolve(repository_, request.revisions)),
        checkout_(
            repository_, workspace,
            [&] {
              if (on_status)
                on_status({"waiting for", 1, 0, {"another compare --rev of this repository"}});
            }),
        paths_(repository_.top(), checkout_.top()) {
    if (on_status) on_status({});
    check_paths(planned);
    const auto head = repository_.find("HEAD");
    const bool has_working_tree =
        find_by(revisions_, &git::Revision::is_working_tree, true) != nullptr;
    if (has_working_tree || (head && head->hash == revisions_.back().commit.hash))
      is_dirty_ = differs_from_head(repository_, sources_);
    omits_changes_ = is_dirty_ && !has_working_tree;
  }

  void measure_all(const MeasureEntries& measure, const OnStatus& on_status,
                   const std::vector<Entry>& planned, std::vector<Entry>& entries) {
    const size_t saved = entries.size();
    for (const git::Revision& revision : revisions_) {
      for (Entry entry : planned) {
        entry.commit = facts_of(revision.commit, revision.is_working_tree && is_dirty_);
        entry.commit.emplace_back(fact::kRevisionName, revision.name);
        if (revisions_.size() > 1) entry.revision = revision.name;
        entries.push_back(std::move(entry));
      }
    }
    // A revision is counted as the saved runs and the first revision were. The latest that gave
    // numbers adds the iterations of benchmarks that have come since.
    const std::span all(entries);
    std::span<Entry> latest;
    for (size_t index = 0; index < revisions_.size(); ++index) {
      const auto numbered = [&](Status status) {
        status.activity = fmt::format("{} ({} of {}): {}", printable(revisions_[index].name),
                                      index + 1, revisions_.size(), status.activity);
        if (on_status) on_status(status);
      };
      const std::span first = all.first(saved + (index == 0 ? 0 : planned.size()));
      std::vector<Entry> earlier(first.begin(), first.end());
      append(earlier, latest);
      const std::span own = all.subspan(saved + index * planned.size(), planned.size());
      measure_one(revisions_[index], std::move(earlier), own, measure, numbered);
      if (index != 0 && own.front().run.complete) latest = own;
    }
    for (Entry& entry : all.last(planned.size())) warn_of_last(entry.run);
  }

 private:
  /// A path that git does not hold would be missing from every build. A compiler would then
  /// silently take an installed header or library of the same name.
  void check_paths(const std::vector<Entry>& planned) const {
    Words unseen = sources_;
    bool names_tree = false;
    for (const Entry& entry : planned) {
      if (!entry.recipe) continue;
      const build::Recipe& recipe = *entry.recipe;
      Words paths = paths_in(recipe.flags);
      if (recipe.project) append(paths, recipe.project->dependencies);
      for (const std::string& path : paths) {
        if (file_exists(path)) add_once(unseen, path);
      }
      names_tree =
          names_tree || contains(join(paths_.redirected_flags(recipe.flags), " "), checkout_.top());
    }
    std::erase_if(unseen, [&](const std::string& path) { return paths_.copy_of(path).empty(); });
    if (unseen.empty() && !names_tree) {
      throw Error("no input and no flag names a path in " + quote(repository_.top()),
                  "name what --rev is to take from that repository, as with -I");
    }
    for (const git::Revision* revision : {&revisions_.front(), &revisions_.back()}) {
      try {
        checkout_.switch_to(*revision);
      } catch (const Error&) {
        return;  // which becomes the failure of that revision's runs
      }
      std::erase_if(unseen, [&](const auto& path) { return file_exists(paths_.copy_of(path)); });
      if (unseen.empty()) return;
    }
    const std::string& path = unseen.front();
    throw Error(quote(path) + " is not in " + quote(revisions_.front().name) +
                    (revisions_.size() > 1 ? " or " + quote(revisions_.back().name) : ""),
                file_exists(path) ? "commit it, or move it out of the repository to use one copy "
                                    "for every revision"
                                  : "check the name");
  }

  /// Returns the sources that the revision lacks, which are left out: a shell's *.c may have named
  /// a file that a later commit adds.
  Words redirect(const git::Revision& revision, build::Recipe& recipe) {
    Words lacking;
    std::erase_if(recipe.sources, [&](const std::string& source) {
      const std::string copy = paths_.copy_of(source);
      if (copy.empty() || file_exists(copy)) return false;
      lacking.push_back(quote(source));
      return true;
    });
    if (recipe.sources.empty()) {
      throw Error(quote(revision.name) + " has no " + some_of(lacking, 3),
                  "name a source that every revision has, or one outside the repository");
    }
    Target& target = targets_.emplace_back(*recipe.target);
    recipe.target = &target;
    recipe.folder = paths_.folder();
    for (Words* flags : {&recipe.flags, &target.flags, &target.link_flags})
      *flags = paths_.redirected_flags(*flags);
    for (std::string& file : target.board_sources) file = paths_.redirected(file);
    if (!target.linker_script.empty())
      target.linker_script = paths_.redirected(target.linker_script);
    if (recipe.project) {
      redirect_project(recipe.sources.front(), *recipe.project);
    } else {
      for (std::string& source : recipe.sources) source = paths_.redirected(source);
    }
    return lacking;
  }

  /// harness reads these folders itself, and stays in the current folder.
  void redirect_project(std::string& folder, build::Project& project) const {
    const auto move = [&](std::string& path) {
      if (std::string copy = paths_.copy_of(path); !copy.empty()) path = std::move(copy);
    };
    move(folder);
    std::ranges::for_each(project.dependencies, move);
    project.command = paths_.redirected_command(project.command);
    project.run = paths_.redirected_command(project.run);
  }

  /// Returns the warnings for the entry's run.
  Words prepare(const git::Revision& revision, const Words& absent_submodules, Entry& entry) {
    Words warnings;
    if (!absent_submodules.empty()) {
      warnings.push_back("it is built without the submodule" +
                         std::string(absent_submodules.size() > 1 ? "s " : " ") +
                         some_of(transformed(absent_submodules, quote), 3) +
                         "; for that, run git submodule update --init --recursive");
    }
    try {
      if (const Words lacking = redirect(revision, *entry.recipe); !lacking.empty())
        warnings.push_back("it is built without " + some_of(lacking, 3) + ", which it lacks");
    } catch (const Error& error) {
      fail(entry, error);
    }
    return warnings;
  }

  /// `batch` has the finished entries that `own` are to be counted like.
  void measure_one(const git::Revision& revision, std::vector<Entry> batch, std::span<Entry> own,
                   const MeasureEntries& measure, const OnStatus& on_status) {
    std::vector<Words> warnings(own.size());
    try {
      const Words absent = checkout_.switch_to(revision);
      std::error_code ignored;
      std::filesystem::create_directories(paths_.folder(), ignored);
      for (size_t index = 0; index < own.size(); ++index) {
        if (!own[index].is_done) warnings[index] = prepare(revision, absent, own[index]);
      }
    } catch (const Error& error) {
      for (Entry& entry : own) fail(entry, error);
      return;
    }
    for (Entry& earlier : batch) earlier.origin += earlier.revision;
    const size_t start = batch.size();
    append(batch, own);
    CompareRequest request = request_;
    if (!request.keep.empty() && revisions_.size() > 1)
      request.keep += "/" + replace_all(revision.name, "/", "-");
    const auto take_back = [&] {
      for (size_t index = 0; index < own.size(); ++index) {
        own[index] = std::move(batch[start + index]);
        finish(own[index], warnings[index]);
      }
    };
    try {
      measure(request, batch, on_status);
    } catch (const Interrupted&) {
      take_back();
      throw;
    }
    take_back();
  }

  void finish(Entry& entry, const Words& warnings) const {
    const std::string* const stray = find_first(entry.product.files_read, [&](const auto& file) {
      return paths_.is_of_working_tree(file);
    });
    if (stray != nullptr) {
      fail(entry,
           Error(
               "its build read " + quote(*stray) + " from the working tree",
               "name its folder on the command line, as with -I, so that each revision's is used"));
    }
    // A build that failed for want of a submodule has said so already.
    if (entry.run.warnings.empty() || !contains(entry.run.warnings.back(), "git submodule")) {
      for (const std::string& warning : warnings) warn(entry.run, warning);
    }
    for (Words* texts : {&entry.messages, &entry.run.warnings}) {
      for (std::string& text : *texts) text = paths_.restored(text);
    }
    for (auto& [name, fact] : entry.run.build) {
      if (auto* const text = std::get_if<std::string>(&fact)) *text = paths_.restored(*text);
    }
    // The programs of a long history would fill the temporary folder.
    std::error_code ignored;
    for (const std::string& path : {entry.program, entry.probe_program})
      std::filesystem::remove(path, ignored);
  }

  void warn_of_last(Run& run) const {
    const git::Revision& first = revisions_.front();
    const git::Revision& last = revisions_.back();
    if (omits_changes_) {
      warn(run, "it leaves out the uncommitted changes; for those, name " +
                    std::string(git::kWorkingTree) + " in --rev");
    }
    if (&first != &last && first.commit.hash == last.commit.hash && !first.is_working_tree &&
        !last.is_working_tree) {
      warn(run, "it is the same commit as " + quote(first.name));
    }
  }

  const CompareRequest& request_;
  Words sources_;
  git::Repository repository_;
  std::vector<git::Revision> revisions_;
  git::Checkout checkout_;
  RevisionPaths paths_;
  std::deque<Target> targets_;  // with paths in the checkout
  bool is_dirty_ = false;
  bool omits_changes_ = false;
};

}  // namespace

void note_commits(const Workspace& workspace, std::vector<Entry>& entries) {
  std::map<std::string, Facts> known;
  for (Entry& entry : entries) {
    const std::string top = top_of_sources(sources_of(entry));
    const auto [place, is_new] = known.try_emplace(top);
    if (is_new && !top.empty()) {
      git::leave_hook();
      const git::Repository repository(top, workspace);
      try {
        for (const git::Commit& head : repository.list({"--max-count=1", "HEAD"}))
          place->second = facts_of(head, differs_from_head(repository, all_sources(entries)));
      } catch (const Error&) {
        place->second.clear();  // the measurement is worth having without
      }
    }
    entry.commit = place->second;
  }
}

void measure_revisions(const CompareRequest& request, Workspace& workspace,
                       const MeasureEntries& measure, const OnStatus& on_status,
                       std::vector<Entry>& entries) {
  git::leave_hook();
  std::vector<Entry> planned;
  std::ranges::copy_if(entries, std::back_inserter(planned),
                       [](const Entry& entry) { return entry.origin.empty(); });
  std::erase_if(entries, [](const Entry& entry) { return entry.origin.empty(); });
  if (const Entry* program = find_first(planned, &Entry::binary)) {
    throw Error(quote(program->binary->path) + " is a program, which --rev cannot build again",
                "name its sources or its project");
  }
  if (all_sources(planned).empty()) return append(entries, planned);  // all have failed
  Revisions(request, workspace, planned, on_status)
      .measure_all(measure, on_status, planned, entries);
}

}  // namespace harness::measure
