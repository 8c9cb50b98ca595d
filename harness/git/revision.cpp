#include "harness/git/revision.hpp"

#include <map>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::git {
namespace {

constexpr size_t kMaxRevisions = 1000;
constexpr const char* kUnshallow =
    "this clone is shallow, so run git fetch --unshallow, or give actions/checkout fetch-depth: 0";

bool is_shallow(const Repository& repository) {
  return repository.ask({"rev-parse", "--is-shallow-repository"}) == "true";
}

std::string remedy_for_unknown(const Repository& repository, const std::string& name) {
  if (repository.find("origin/" + name)) return did_you_mean({"origin/" + name});
  if (lower_case(name) == lower_case(kWorkingTree))
    return did_you_mean({std::string(kWorkingTree)});
  const std::string ref = name.substr(0, name.find_first_of("~^"));
  if (ref != name && repository.find(ref))
    return is_shallow(repository) ? kUnshallow : quote(ref) + " has fewer commits before it";
  // A clone of one branch, as CI makes, stores no other unless it is told where.
  const std::string branch = ref.starts_with("origin/") ? ref.substr(ref.find('/') + 1) : "";
  const std::string fetch = branch.empty()
                                ? "git fetch --tags origin"
                                : "git fetch origin " + printable(branch + ":refs/remotes/" + ref);
  return "check the name, or run " + fetch +
         (is_shallow(repository) ? std::string("; ") + kUnshallow : "");
}

Revision revision_named(const Repository& repository, const std::string& given) {
  const std::string name = given.empty() ? "HEAD" : given;
  const bool is_working_tree = name == kWorkingTree;
  const std::string ref = is_working_tree ? "HEAD" : name;
  if (const std::optional<Commit> commit = repository.find(ref))
    return {name, *commit, is_working_tree};
  throw Error("the repository " + quote(repository.top()) + " has no commit " + quote(ref),
              remedy_for_unknown(repository, ref));
}

void add_span(const Repository& repository, const std::string& word,
              std::vector<Revision>& revisions) {
  const size_t dots = word.find("..");
  const Revision first = revision_named(repository, word.substr(0, dots));
  const Revision last = revision_named(repository, word.substr(dots + (is_range(word) ? 2 : 3)));
  const std::optional<std::string> base =
      repository.ask({"merge-base", first.commit.hash, last.commit.hash});
  if (!base) {
    throw Error(quote(first.name) + " and " + quote(last.name) + " have no commit in common",
                is_shallow(repository) ? kUnshallow : "name them with a comma between");
  }
  const Commit start = repository.list({"--max-count=1", *base}).at(0);
  if (!is_range(word)) return append(revisions, {Revision{"merge-base", start}, last});

  const std::vector<Commit> commits = repository.list(
      {"--first-parent", "--reverse", "--max-count=" + std::to_string(kMaxRevisions),
       last.commit.hash, "^" + *base});
  if (commits.empty() && !last.is_working_tree) {
    throw Error("the range " + quote(word) + " holds no commits", "name the older revision first");
  }
  revisions.push_back({start.short_hash, start});
  for (const Commit& commit : commits) revisions.push_back({commit.short_hash, commit});
  if (last.is_working_tree) revisions.push_back(last);
}

}  // namespace

bool is_range(std::string_view word) { return contains(word, "..") && !contains(word, "..."); }

std::vector<Revision> resolve(const Repository& repository, const Words& words) {
  std::vector<Revision> revisions;
  for (const std::string& word : words) {
    if (contains(word, "..")) {
      add_span(repository, word, revisions);
    } else {
      revisions.push_back(revision_named(repository, word));
    }
    if (revisions.size() > kMaxRevisions) {
      throw Error("--rev names more than " + plural(kMaxRevisions, "revision"),
                  "name a shorter range, or only some commits with commas between");
    }
  }
  std::map<std::string, int> copies;
  for (Revision& revision : revisions) {
    if (const int copy = ++copies[revision.name]; copy > 1)
      revision.name += " #" + std::to_string(copy);
  }
  return revisions;
}

}  // namespace harness::git
