#include "harness/analysis/profile/collected_profiles.hpp"
#include "harness/analysis/symbols/probed_file.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/cli/collect.hpp"
#include "harness/cli/result_output.hpp"

namespace harness::cli {

void collect_profiles(const CollectOptions& options, const std::string& input) {
  const std::string& image = options.image;
  if (options.output.separator || options.output.json || options.output.append)
    throw Error("-x, -j and --append do not go with --elf", "use --format");
  const std::optional<ProbeTable> table = probes_in(open_elf(image), image);
  if (!table)
    throw Error(quote(image) + " is not instrumented",
                "name the file that harness instrument wrote");
  Output output(options.output, {image, input});
  output.require(result_parts_of(*table));

  measure::Capture capture(options.capture);
  measure::LogSource source(options.source);
  std::vector<Run> runs = capture.read(source);
  const std::optional<Error>& failure = capture.failure();
  const Result result = profiles_of({std::move(runs), capture.calls(),
                                     options.output.label.empty() ? image : options.output.label,
                                     failure ? failure->cause() : ""},
                                    *table, image);
  output.save(result);
  write_result(output, result, {});
  if (failure) throw Error(*failure);
}

}  // namespace harness::cli
