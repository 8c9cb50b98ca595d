#include "harness/cli/formats.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

constexpr const char* kThroughReport = "use --save FILE, and then harness report FILE --format ";

/// The name may be a file's extension.
std::string usual_name(std::string_view name) {
  std::string format = lower_case(name);
  if (format == "markdown") return "md";
  if (format == "htm") return "html";
  if (format == "info") return "lcov";
  return format;
}

std::string parse_format(const Formats& formats, const std::string& name) {
  std::string format = usual_name(name);
  if (has_format(formats, format)) return format;
  const std::string choices = "choose one of " + join(formats, ", ");
  if (has_format(all_formats(), format))
    throw Error("this command writes no " + format, choices + "; or " + kThroughReport + format);
  throw Error("unknown format " + quote(name),
              format == "json" ? choices + "; --save writes the result as JSON" : choices);
}

}  // namespace

bool has_format(const Formats& formats, const std::string& format) {
  return std::ranges::find(formats, format) != formats.end();
}

Option format_option(const Formats& formats, std::string& format) {
  return {"--format", "FORMAT", join(formats, ", ") + "; the default follows the name given to -o",
          [formats, &format](Given name) { format = parse_format(formats, name); },
          one_of(formats)};
}

std::string choose_format(const Formats& formats, const std::string& asked,
                          const std::optional<std::string>& path) {
  if (!asked.empty()) return asked;
  const std::string name = file_name(path.value_or(""));
  std::string format = contains(name, ".") ? usual_name(name.substr(name.rfind('.') + 1)) : "";
  if (has_format(formats, format)) return format;
  if (name.starts_with("callgrind.out") && has_format(formats, "callgrind")) return "callgrind";
  if (format == "html" || format == "json") {
    print_warning(quote(name) + " will hold text; " +
                  (format == "json" ? "--save writes the result as JSON"
                                    : std::string("for a page, ") + kThroughReport + format));
  }
  return formats.front();
}

}  // namespace harness::cli
