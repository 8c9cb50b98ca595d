#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace harness::qemu {

/// Asks the monitor of a whole machine about a core that waits in a callback at the start of a
/// block, where its registers are up to date. The monitor runs in another thread.
class Monitor {
 public:
  struct Registers {
    std::array<uint64_t, 4> arguments{};  ///< the first holds a result too
    uint64_t stack = 0;
    uint64_t link = 0;
  };

  explicit Monitor(int socket) : socket_(socket) {}

  /// Each gives nothing if the monitor does not answer as expected.
  std::optional<Registers> registers(unsigned cpu);
  std::optional<uint64_t> word(uint64_t address, unsigned bits);

 private:
  std::string ask(const std::string& command);
  std::string read_to_prompt();

  int socket_;
  bool has_greeted_ = false;
  unsigned cpu_ = 0;
  std::string last_;
};

}  // namespace harness::qemu
