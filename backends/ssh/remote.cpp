#include "backends/ssh/remote.hpp"

#include "backends/runner/machine.hpp"
#include "backends/ssh/script.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/json/target_file.hpp"

namespace harness::ssh {
namespace {

constexpr int kSshFailed = 255;

constexpr std::string_view kMachineQuery =
    R"(sh -c 'echo; echo harness-machine; uname -s; uname -m; uname -r; )"
    R"(command -v harness || echo; cat /proc/cpuinfo 2>/dev/null; true')";

/// Returns the command's output; `failure` gets the last thing that ssh or the machine said.
std::string run_ssh(const Connection& connection, const Session& session,
                    std::optional<Duration> timeout, const Workspace& workspace,
                    std::string& failure) {
  if (!find_program("ssh")) {
    throw Error("ssh is not on PATH", "install it with: sudo apt-get install openssh-client");
  }
  Words arguments = {"ssh"};
  append(arguments, connection.options);
  append(arguments, {"-T", "--", connection.destination, session.command});
  std::string reply;
  const Outcome outcome = workspace.run({.arguments = arguments,
                                         .feed = session.payload,
                                         .on_output = [&](auto bytes) { reply += bytes; },
                                         .timeout = timeout,
                                         .uses_terminal = true});
  const std::string name = quote(connection.destination);
  if (outcome.timed_out) {
    throw Error(name + " did not answer in time", "check the machine, or raise --timeout");
  }
  const std::string_view messages = trim(outcome.messages);
  failure = messages.empty() ? "it gave no reason" : printable(trim(split(messages, '\n').back()));
  if (outcome.status == kSshFailed) {
    throw Error("ssh to " + name + " failed: " + failure,
                "make ssh itself work there; --ssh-options passes it -p, -i or -F");
  }
  return reply;
}

const Target* target_of_arch(std::string_view arch) {
  if (arch == "armv7l" || arch == "armv8l") return &target_named("armv7");
  return find_by(linux_targets(), &Target::name, arch);
}

}  // namespace

void check_destination(const std::string& destination) {
  if (destination.empty() || destination.starts_with('-') || contains(destination, " ") ||
      printable(destination) != destination) {
    throw Error("bad value " + quote(destination) + " for --ssh",
                "give [USER@]HOST; options for ssh go in --ssh-options");
  }
}

Machine examine(const Connection& connection, std::optional<Duration> timeout,
                const Workspace& workspace) {
  std::string failure;
  const std::string reply =
      run_ssh(connection, {std::string(kMachineQuery), ""}, timeout, workspace, failure);
  const std::string name = quote(connection.destination);
  const size_t start = reply.find("\nharness-machine\n");
  const std::string answer = start == std::string::npos ? "" : reply.substr(start + 1);
  const std::vector<std::string_view> lines = split(answer, '\n');
  if (lines.size() < 5) {
    throw Error(name + " did not run a shell command: " + failure,
                "use an account with a shell, on a Linux machine");
  }
  Machine machine{.connection = connection, .target = target_of_arch(lines[2])};
  if (lines[1] != "Linux" || machine.target == nullptr) {
    throw Error(name + " runs " + printable(lines[1]) + " on " + printable(lines[2]),
                "use Linux on x86_64, aarch64, armv7 or riscv64");
  }
  if (lines[4].starts_with('/')) machine.harness = lines[4];
  machine.facts = {{"arch", std::string(lines[2])}};
  if (const std::string cpu = cpu_model(answer); !cpu.empty()) {
    machine.facts.emplace_back(fact::kCpu, cpu);
  }
  machine.facts.emplace_back("kernel", std::string(lines[3]));
  return machine;
}

std::vector<StepReport> run_job(const Connection& connection, const RemoteJob& remote_job,
                                std::optional<Duration> timeout, const Workspace& workspace) {
  std::string failure;
  auto reports =
      read_reply(run_ssh(connection, make_session(remote_job), timeout, workspace, failure));
  if (reports && !reports->empty()) return std::move(*reports);
  throw Error("nothing was run on " + quote(connection.destination) + ": " + failure,
              "check that it has mktemp, head and tail, and room in $TMPDIR or /tmp");
}

}  // namespace harness::ssh
