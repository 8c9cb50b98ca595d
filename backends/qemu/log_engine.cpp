#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "backends/qemu/engine.hpp"
#include "backends/qemu/log_reader.hpp"

namespace harness::qemu {
namespace {

constexpr int kPipeSize = 1 << 20;

/// QEMU opens its log on the lowest free descriptor, where a shell's `exec 3>file` would take it
/// over. Those below this are filled first.
constexpr int kLowestLogDescriptor = 32;

class LogEngine final : public Engine {
 public:
  LogEngine(const Executable& program, const std::string& sysroot, const std::string& function,
            const trace::InlinedCode& inlined)
      : reader_(exact::isa_of(*target_of(program)), program, sysroot, function, inlined),
        pipe_(make_pipe()),
        buffer_(kPipeSize, '\0') {
    ::fcntl(pipe_.read.get(), F_SETFL, O_NONBLOCK);
    ::fcntl(pipe_.read.get(), F_SETPIPE_SZ, kPipeSize);
    pipe_.write = Descriptor(::fcntl(pipe_.write.get(), F_DUPFD_CLOEXEC, kLowestLogDescriptor));
  }

  [[nodiscard]] std::vector<std::string> emulator_options() const override {
    return {"-d", std::string(kLogItems), "-D",
            "/proc/self/fd/" + std::to_string(pipe_.write.get())};
  }

  void connect(Launch& launch, Watch& watch) override {
    launch.inherited.push_back(pipe_.write.get());
    launch.fill_descriptors_below = kLowestLogDescriptor;
    watch.descriptor = pipe_.read.get();
    watch.on_readable = [this] {
      // Waking for every line would cost both sides more than the lines do.
      if (read_some() < kPipeSize / 16) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return true;
    };
  }

  trace::Totals totals_so_far() override { return reader_.totals(); }

  exact::Observations finish(pid_t /*program*/, const ExitStatus& status) override {
    // The pipe holds all that is left of the program's log; a child may go on writing for ever.
    for (ssize_t left = kPipeSize, got = 1; left > 0 && got > 0; left -= got) got = read_some();
    if (status.left_running) leave_drain();
    return reader_.finish(status);
  }

 private:
  /// Processes that outlive the program still write the log, and would die of SIGPIPE. This leaves
  /// a reader, which ends with the last of them.
  void leave_drain() {
    if (::fork() != 0) return;
    ::dup2(pipe_.read.get(), STDIN_FILENO);
    ::closefrom(STDIN_FILENO + 1);
    ::fcntl(STDIN_FILENO, F_SETFL, 0);
    while (::read(STDIN_FILENO, buffer_.data(), buffer_.size()) > 0) {
    }
    ::_exit(EXIT_SUCCESS);
  }

  ssize_t read_some() {
    const ssize_t got = ::read(pipe_.read.get(), buffer_.data(), buffer_.size());
    if (got > 0) reader_.feed({buffer_.data(), static_cast<size_t>(got)});
    return got;
  }

  LogReader reader_;
  Pipe pipe_;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<Engine> make_log_engine(const Executable& program, const std::string& sysroot,
                                        const std::string& function,
                                        const trace::InlinedCode& inlined) {
  return std::make_unique<LogEngine>(program, sysroot, function, inlined);
}

}  // namespace harness::qemu
