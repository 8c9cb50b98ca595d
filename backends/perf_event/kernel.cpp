#include "backends/perf_event/kernel.hpp"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

class RunningKernel final : public Kernel {
 public:
  int open(perf_event_attr& attributes, pid_t task, int cpu, int leader) override {
    const long outcome =
        ::syscall(SYS_perf_event_open, &attributes, task, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    return outcome < 0 ? -errno : static_cast<int>(outcome);
  }

  void enable(int descriptor) override {
    if (::ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) != 0) throw_system_error("start a counter");
  }

  std::optional<Reading> read(int descriptor) override {
    std::array<uint64_t, 3> words{};
    const ssize_t got = ::read(descriptor, words.data(), sizeof words);
    if (got < 0) throw_system_error("read a counter");
    if (got != sizeof words) return std::nullopt;
    return Reading{words[0], words[1], words[2]};
  }

  void close(int descriptor) override { ::close(descriptor); }

  std::optional<std::string> text_of(const std::string& path) override {
    const std::optional<std::string> text = read_file(path);
    return text ? std::optional<std::string>(trim(*text)) : std::nullopt;
  }

  std::vector<std::string> names_in(const std::string& folder) override {
    return list_folder(folder);
  }

  std::vector<int> affinity() override { return allowed_cpus(); }
  bool set_affinity(const std::vector<int>& cpus) override { return pin_to(cpus); }

  // Six additions pad each iteration, so that a core that folds the branch away still comes close.
  bool spin(uint32_t iterations) override {
    [[maybe_unused]] unsigned long left = iterations;
    [[maybe_unused]] unsigned long sum = 0;
#if defined(__x86_64__) || defined(__i386__)
    asm volatile("1:\n.rept 6\nadd %0, %1\n.endr\nsub $1, %0\njnz 1b"
                 : "+r"(left), "+r"(sum)
                 :
                 : "cc");
#elif defined(__aarch64__) || defined(__arm__)
    asm volatile("1:\n.rept 6\nadd %1, %1, %0\n.endr\nsubs %0, %0, #1\nbne 1b"
                 : "+r"(left), "+r"(sum)
                 :
                 : "cc");
#elif defined(__riscv)
    asm volatile("1:\n.rept 6\nadd %1, %1, %0\n.endr\naddi %0, %0, -1\nbnez %0, 1b"
                 : "+r"(left), "+r"(sum));
#endif
    return left == 0;
  }
};

}  // namespace

Kernel& running_kernel() {
  static RunningKernel kernel;
  return kernel;
}

}  // namespace harness::perf_event
