#include <sys/socket.h>

#include <algorithm>

#include "backends/qemu/account_memory.hpp"
#include "backends/qemu/common/ledger.hpp"
#include "backends/qemu/engine.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

class PluginEngine final : public Engine {
 public:
  explicit PluginEngine(Settings settings) : settings_(std::move(settings)) {
    if (settings_.follows_memory && !settings_.image.empty()) {
      std::array<int, 2> ends{};
      if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw_system_error("connect to the emulator's monitor");
      }
      monitor_ = {Descriptor(ends[0]), Descriptor(ends[1])};
      settings_.monitor = ends[0];
    }
    const Annex annex = settings_.follows_memory  ? Annex::Memory
                        : settings_.follows_calls ? Annex::FlowsAndCalls
                        : settings_.core          ? Annex::Flows
                                                  : Annex::None;
    ledger_ = create_ledger(serialize(settings_), file_, annex);
  }

  [[nodiscard]] std::vector<std::string> emulator_options() const override {
    std::vector<std::string> options =
        plugin_options(settings_.plugin, "ledger=" + std::to_string(file_.get()));
    if (monitor_[1]) {
      const std::string socket = "socket,id=harness,fd=" + std::to_string(monitor_[1].get());
      options.insert(options.end(), {"-chardev", socket, "-mon", "chardev=harness,mode=readline"});
    }
    return options;
  }

  void connect(Launch& launch, Watch& /*watch*/) override {
    launch.inherited.push_back(file_.get());
    for (const Descriptor& end : monitor_) {
      if (end) launch.inherited.push_back(end.get());
    }
  }

  void add_memory(Run& run) override {
    if (settings_.follows_memory) describe_memory(*ledger_, !settings_.pools.empty(), run);
  }

  trace::Totals totals_so_far() override {
    trace::Totals totals;
    for (const Ledger::Slot& slot : used_slots(*ledger_)) add_to(totals, slot.tally);
    return totals;
  }

  Account finish(pid_t program, const Ending& ending) override {
    if (!ending.left_running) doubt_killed_threads(program, ending);
    Account account{.totals = totals_so_far(),
                    .regions = ledger_->regions.regions(),
                    .dropped_regions = ledger_->regions.dropped(),
                    .had_threads = ledger_->new_threads != 0,
                    .had_children = ledger_->forks != 0,
                    .modules = ledger_->modules.entries(),
                    .machine = ledger_->machine,
                    .place = ledger_->place.get()};
    const trace::FlowBook* const flows = flows_of(*ledger_);
    if (flows != nullptr && !ending.left_running) account.flows = flows->read();
    if (const trace::CallBook* const calls = calls_of(*ledger_); calls != nullptr) {
      if (account.flows) account.calls = calls->read();
      account.module_numbers = ledger_->modules.numbered();
    }
    if (ledger_->uncounted_execs != 0) {
      const std::vector<std::string> programs = ledger_->uncounted_programs.entries();
      account.losses.push_back(
          (programs.empty() ? "a program" : quote(programs.front())) +
          (programs.size() > 1 ? " and others" : "") +
          " ran outside the emulator, uncounted: harness cannot follow exec into a set-user-ID "
          "program, one with no emulator that loads plugins, or after a change of user or root");
    }
    const bool cut_short = was_stopped(ending) || ending.left_running;
    if (ledger_->programs_started <= ledger_->execs && !cut_short) {
      account.losses.emplace_back("the emulator did not start a program that was exec'ed");
    }
    if (ledger_->slotless_threads != 0) {
      account.losses.push_back("threads beyond " + with_commas(Ledger::kSlots) +
                               " at a time were not counted");
    }
    return account;
  }

 private:
  /// A slot that still has an owner belonged to a thread that was killed.
  void doubt_killed_threads(pid_t program, const Ending& ending) {
    const std::span<Ledger::Slot> slots = used_slots(*ledger_);
    const auto in_program = [&](const Ledger::Slot& slot) { return slot.owner == program; };
    const bool program_is_exact =
        ended_between_blocks(ending) && std::count_if(slots.begin(), slots.end(), in_program) == 1;
    for (Ledger::Slot& slot : slots) {
      if (slot.owner != 0 && !(program_is_exact && in_program(slot))) doubt_last_block(slot.tally);
    }
  }

  Settings settings_;
  std::array<Descriptor, 2> monitor_;
  Descriptor file_;
  LedgerMapping ledger_;
};

}  // namespace

std::unique_ptr<Engine> make_plugin_engine(const Settings& settings) {
  return std::make_unique<PluginEngine>(settings);
}

}  // namespace harness::qemu
