#include "harness/build/project/job_slots.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "harness/base/error.hpp"

namespace harness::build {

JobSlots::JobSlots(size_t count, Workspace& workspace)
    : count_(std::min<size_t>(count, PIPE_BUF)), path_(workspace.make_folder() + "/jobs") {
  if (::mkfifo(path_.c_str(), 0600) == 0)
    pipe_ = Descriptor(::open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!pipe_ || !write_all(pipe_.get(), std::string(count_, '\n')))
    throw_system_error("make a named pipe");
}

JobSlots::Slot::Slot(const JobSlots& slots) : pipe_(slots.pipe_.get()) {
  constexpr int kMilliseconds = 50;
  for (char token = 0; ::read(pipe_, &token, 1) != 1;) {
    Workspace::check_interrupt();
    pollfd polled{pipe_, POLLIN, 0};
    ::poll(&polled, 1, kMilliseconds);
  }
}

JobSlots::Slot::~Slot() { write_all(pipe_, "\n"); }

}  // namespace harness::build
