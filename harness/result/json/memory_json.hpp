#pragma once

#include "harness/result/json/node.hpp"

/// The key `memory_detail` of a run.
namespace harness {

Json memory_detail_json(const MemoryDetail& detail);

/// Null if the node is missing.
std::shared_ptr<const MemoryDetail> read_memory_detail(const Node& node);

}  // namespace harness
