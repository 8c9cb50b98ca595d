#pragma once

#include <memory>

#include "harness/result/json/node.hpp"
#include "harness/result/json/writer.hpp"

namespace harness {

/// The profile must outlast the writer.
Json profile_json(const Profile& profile, JsonWriter& writer);

/// Null if the node is absent. `functions` is the run's list, which it refers to.
std::shared_ptr<const Profile> read_profile(const Node& node,
                                            const std::vector<Function>& functions);

}  // namespace harness
