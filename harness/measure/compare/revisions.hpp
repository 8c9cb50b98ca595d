#pragma once

#include <functional>
#include <vector>

#include "harness/measure/compare/schedule.hpp"

namespace harness::measure {

/// Builds and measures those of the entries that are not done.
using MeasureEntries =
    std::function<void(const CompareRequest&, std::vector<Entry>&, const OnStatus&)>;

/// Gives each entry that is built from a repository's working tree the commit of that. If git is
/// missing or fails, they get none.
void note_commits(const Workspace& workspace, std::vector<Entry>& entries);

/// Replaces the planned entries with a copy for each of the request's revisions, and measures one
/// revision after another. Throws Error before it measures anything if a revision is unknown, or if
/// a path is in the working tree but not in git.
void measure_revisions(const CompareRequest& request, Workspace& workspace,
                       const MeasureEntries& measure, const OnStatus& on_status,
                       std::vector<Entry>& entries);

}  // namespace harness::measure
