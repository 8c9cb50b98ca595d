#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/measure/compare/entry.hpp"

namespace harness::measure {

/// How far one step of a comparison has come.
struct Status {
  std::string activity;  ///< "building and counting" or "timing"
  size_t total = 0;
  size_t done = 0;
  Words running;  ///< the labels of the entries under way, each with any detail
};

/// Called whenever an entry starts, gets further or ends, by one thread at a time.
using OnStatus = std::function<void(const Status&)>;

/// Is told how far the work on one entry has come, as in "building 12/40".
using OnDetail = std::function<void(const std::string&)>;

/// Does `work` for each entry, `jobs` at a time. An entry for which it throws has failed. Throws
/// Interrupted, once all the work under way has ended.
void for_each_entry(const std::vector<Entry*>& entries, size_t jobs, const std::string& activity,
                    const OnStatus& on_status,
                    const std::function<void(Entry&, const OnDetail&)>& work);

/// Times the `pending` entries one at a time, and then again with more repeats while noise keeps a
/// limit from being judged. Each round starts afresh, so that the luck of an earlier one does not
/// carry over.
void time_until_settled(const CompareRequest& compare, std::vector<Entry>& entries,
                        std::vector<Entry*> pending, const OnStatus& on_status,
                        const std::function<void(Entry&)>& time);

/// Marks the entries that an interrupt has cut short, so that no limit can pass on them. False if
/// nothing was measured: then an older result is worth more than this one.
bool keep_what_is_measured(std::vector<Entry>& entries);

}  // namespace harness::measure
