#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/report/report.hpp"
#include "harness/result/json/probe_table.hpp"

/// The table of output formats. Options, help, completion and the manual take their lists from it.
namespace harness {

/// What only some results hold, and some formats need.
enum class ResultPart { Counts, Profile, Coverage, Timeline };
using ResultParts = std::set<ResultPart>;

inline ResultParts all_result_parts() {
  return {ResultPart::Counts, ResultPart::Profile, ResultPart::Coverage, ResultPart::Timeline};
}

/// Of runs that are at hand. The formats themselves say why a profile lacks coverage or a timeline.
ResultParts result_parts_of(const std::vector<Run>& runs);

/// The most that a profile from these probes can hold.
ResultParts result_parts_of(const ProbeTable& table);

struct Format {
  enum class Kind {
    Prose,   ///< for people, with the warnings and the verdict in it
    Page,    ///< the same, but it always shows the whole result
    Table,   ///< one table
    Export,  ///< the file format of another tool
    Perf,    ///< the rows of `perf stat -x` or `-j`
  };

  std::string_view name;  ///< for --format; it is also a file extension
  std::string_view description;
  Kind kind;
  /// Null in a build without LLVM, if it needs that. Throws Error if the result lacks something.
  std::string (*render)(const Report&, const RenderOptions&);
  std::optional<ResultPart> needs;
  std::string_view other_extension;  ///< --format accepts this too
  std::string_view file_prefix;      ///< files of this format often start so
};

/// The formats that can show a result with these parts. The first is the default.
std::vector<const Format*> formats_for(const ResultParts& parts);

/// "text, md, csv, html".
std::string format_names(const ResultParts& parts);

/// The format with this name or extension in either case, or null.
const Format* find_format(std::string_view name);

/// The format that the name of a file suggests, or null.
const Format* format_of_file(const std::string& path);

/// Throws Error, naming the formats that do fit, unless `format` can show such a result.
void check_fit(const Format& format, const ResultParts& parts);

/// The format of -x and -j. It has no name, since perf's options choose it.
const Format& perf_format();

/// The renderers that show the tables of any report.
std::string render_text(const Report& report, const RenderOptions& options);
std::string render_markdown(const Report& report, const RenderOptions& options);
std::string render_csv(const Report& report, const RenderOptions& options);

}  // namespace harness
