#pragma once

#include <memory>

#include "harness/result/json/node.hpp"
#include "harness/result/json/writer.hpp"

/// A run's `size_detail`, as docs/reference/formats.md describes it.
namespace harness {

/// `detail` must last until the writer has written.
Json size_detail_json(const SizeDetail& detail, JsonWriter& writer);

/// Null if the node is missing. Throws Error unless the items of each section sum to its size.
std::shared_ptr<const SizeDetail> read_size_detail(const Node& node);

}  // namespace harness
