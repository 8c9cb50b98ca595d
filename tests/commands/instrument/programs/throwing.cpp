// Exceptions that unwind through several frames in each of four threads, and are thrown again in
// the first.
#include <pthread.h>

#include <array>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

namespace {

struct Work {
  int unwound = 0;
  int caught = 0;
  std::exception_ptr last;
};

class Guard {
 public:
  explicit Guard(Work& work) : work_(work) {}
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  Guard(Guard&&) = delete;
  Guard& operator=(Guard&&) = delete;
  ~Guard() { ++work_.unwound; }

 private:
  Work& work_;
};

}  // namespace

extern "C" {

[[gnu::noinline]] void throws(int turn) {
  if (turn % 2 != 0) throw std::runtime_error("turn " + std::to_string(turn));
}

[[gnu::noinline]] void descends(Work& work, int turn, int depth) {
  const Guard guard(work);
  depth == 0 ? throws(turn) : descends(work, turn, depth - 1);
}

[[gnu::noinline]] void recovers(Work& work) { ++work.caught; }

void* works(void* own) {
  Work& work = *static_cast<Work*>(own);
  for (int turn = 0; turn < 100; ++turn) {
    try {
      descends(work, turn, 2);
    } catch (const std::exception&) {
      work.last = std::current_exception();
      recovers(work);
    }
  }
  return nullptr;
}
}

int main() {
  std::array<Work, 4> shares;
  std::array<pthread_t, 4> threads{};
  for (size_t index = 0; index < threads.size(); ++index)
    pthread_create(&threads[index], nullptr, works, &shares[index]);
  for (size_t index = 0; index < threads.size(); ++index) {
    pthread_join(threads[index], nullptr);
    try {
      std::rethrow_exception(shares[index].last);
    } catch (const std::runtime_error& error) {
      std::printf("%d unwound, %d caught, %s\n", shares[index].unwound, shares[index].caught,
                  error.what());
    }
  }
}
