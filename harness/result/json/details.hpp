#pragma once

#include <vector>

#include "harness/result/json/node.hpp"
#include "harness/result/json/writer.hpp"
#include "harness/result/memory_detail.hpp"
#include "harness/result/profile.hpp"
#include "harness/result/size_detail.hpp"

/// The large sections of a run, as docs/reference/formats.md describes them. What is written must
/// outlast the writer.
namespace harness::schema {

Json write_memory_detail(const MemoryDetail& detail, JsonWriter& writer);
MemoryDetail read_memory_detail(const Node& node);

Json write_size_detail(const SizeDetail& detail, JsonWriter& writer);
/// Throws Error unless the items of each section sum to its size.
SizeDetail read_size_detail(const Node& node);

Json write_profile(const Profile& profile, JsonWriter& writer);
/// `functions` is the run's list, which the profile refers to.
Profile read_profile(const Node& node, const std::vector<Function>& functions);

}  // namespace harness::schema
