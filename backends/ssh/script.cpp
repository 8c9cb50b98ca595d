#include "backends/ssh/script.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/base/text.hpp"

namespace harness::ssh {
namespace {

/// One line with no backslash, exclamation mark or single quote, on which shells disagree.
constexpr std::string_view kBootstrap =
    R"(sh -c 'd=$(mktemp -d "${{TMPDIR:-/tmp}}/harness-XXXXXX") && cd "$d" || exit 1; d=$PWD; )"
    R"(clean() {{ cd /; rm -rf "$d"; }}; trap clean EXIT; trap "exit 1" HUP INT TERM PIPE; )"
    R"(head -c {0} >payload && test $(wc -c <payload) -eq {0} && head -c {1} payload >job && . ./job')";

/// The steps get a process group of their own where there is setsid.
constexpr std::string_view kJob = R"sh(
rm payload
mkdir -p work
exec 3<&0
$(command -v setsid) sh ./steps </dev/null >&2 3<&- &
steps=$!
stop() {
  kill -9 "-$steps" || kill -9 "$steps" $(cat running)
} 2>/dev/null
{ read -r nothing <&3; stop; } >/dev/null 2>&1 &
watcher=$!
wait "$steps"
kill "$watcher" 2>/dev/null
kill -9 "-$steps" 2>/dev/null
echo
echo harness-reply
n=0
while test -f "$n.status"; do
  test -f "$n.late" && echo late || cat "$n.status"
  tail -c 16384 "$n.errors" >"$n.tail"
  for part in tail output result; do
    test -f "$n.$part" || : >"$n.$part"
    size=$(wc -c <"$n.$part")
    echo $size
    head -c $size "$n.$part"
  done
  n=$((n + 1))
done
echo end
)sh";

constexpr std::string_view kSteps = R"sh(
d=$PWD
n=0
cd work || exit
step() {
  folder=$1 limit=$2 output=/dev/null watchdog=
  test $3 = true && output=$d/$n.output
  shift 3
  (PATH=${folder:+$d/$folder:}$PATH; exec "$@") <"$d/input" >"$output" 2>"$d/$n.errors" &
  child=$!
  echo $child >"$d/running"
  if test "$limit" != 0; then
    (
      sleep "$limit" &
      trap 'kill $!; exit' TERM
      wait $! && : >"$d/$n.late" && kill -9 $child
    ) >/dev/null 2>&1 &
    watchdog=$!
  fi
  wait $child 2>/dev/null
  status=$?
  : >"$d/running"
  test -z "$watchdog" || kill $watchdog 2>/dev/null
  echo $status >"$d/$n.status"
  test $status -lt 124 || exit
  n=$((n + 1))
}
)sh";

/// One word for a POSIX shell, whatever it holds.
std::string script_of(const std::vector<Step>& steps) {
  std::string script(kSteps);
  for (const Step& step : steps) {
    const auto limit = std::chrono::ceil<std::chrono::seconds>(step.timeout.value_or(Duration{}));
    script += fmt::format("step {} {} {}", shell_quote(step.path_folder), limit.count(),
                          step.keeps_output);
    for (std::string_view word : step.command) {
      const bool is_result = word.ends_with(kResultFile);
      if (is_result) word.remove_suffix(kResultFile.size());
      script += " " + shell_quote(word) + (is_result ? R"("$d/$n.result")" : "");
    }
    script += '\n';
  }
  return script;
}

}  // namespace

Session make_session(const RemoteJob& remote_job) {
  std::string job;
  std::string contents;
  const auto add = [&](const std::string& folder, const std::string& name, std::string_view bytes) {
    job += fmt::format(
        "mkdir -p {0} && tail -c +$((start + {2})) payload | head -c {3} >{1} && "
        "test $(wc -c <{1}) -eq {3} && chmod u+x {1} || exit 1\n",
        shell_quote(folder), shell_quote(folder + "/" + name), contents.size(), bytes.size());
    contents += bytes;
  };
  job = "start=$(($(wc -c <job) + 1))\n";
  add(".", "steps", script_of(remote_job.steps));
  add(".", "input", remote_job.input);
  for (const File& file : remote_job.files) add(file.folder, file.name, file.bytes);
  job += kJob;
  return {fmt::format(kBootstrap, job.size() + contents.size(), job.size()), job + contents};
}

std::optional<std::vector<StepReport>> read_reply(std::string_view reply) {
  const auto take_line = [&]() -> std::optional<std::string_view> {
    const size_t end = reply.find('\n');
    if (end == std::string_view::npos) return std::nullopt;
    return std::exchange(reply, reply.substr(end + 1)).substr(0, end);
  };
  std::optional<std::string_view> line;
  while ((line = take_line()) && *line != "harness-reply") {
  }
  std::vector<StepReport> reports;
  while ((line = take_line()) && *line != "end") {
    StepReport& report = reports.emplace_back();
    report.outcome = {parse_number<int>(*line).value_or(128 + SIGKILL), *line == "late"};
    for (std::string* part : {&report.outcome.messages, &report.output, &report.result}) {
      const auto size = parse_number<size_t>(take_line().value_or(""));
      if (!size || *size > reply.size()) return std::nullopt;
      *part = reply.substr(0, *size);
      reply.remove_prefix(*size);
    }
  }
  if (!line) return std::nullopt;
  return reports;
}

}  // namespace harness::ssh
