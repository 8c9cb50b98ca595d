// Usage: linux SCENARIO. What only a process can do to its stacks and heap.
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

void escape(const void* pointer) { __asm__ __volatile__("" : : "r"(pointer) : "memory"); }

template <size_t Size>
[[gnu::noinline]] void* hold(void* /*unused*/) {
  std::array<char, Size> space;
  escape(&space);
  return nullptr;
}

void* churn(void* /*unused*/) {
  for (int turn = 0; turn < 5000; ++turn) {
    void* const block = std::malloc(64);
    escape(block);
    std::free(block);
  }
  return nullptr;
}

void run_threads(const std::vector<void* (*)(void*)>& bodies) {
  std::array<pthread_t, 4> threads{};
  for (size_t index = 0; index < bodies.size(); ++index) {
    pthread_create(&threads.at(index), nullptr, bodies[index], nullptr);
  }
  for (size_t index = 0; index < bodies.size(); ++index) pthread_join(threads.at(index), nullptr);
}

void on_signal(int /*number*/) { escape(hold<30000>(nullptr)); }

std::array<char, 200000> other_stack;

void handle_signal(bool on_other_stack) {
  const stack_t stack{other_stack.data(), 0, other_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = on_other_stack ? SA_ONSTACK : 0;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
}

void switch_stacks() {
  static ucontext_t own;
  static ucontext_t other;
  getcontext(&other);
  other.uc_stack = {other_stack.data(), 0, other_stack.size()};
  other.uc_link = &own;
  makecontext(&other, [] { on_signal(0); }, 0);
  swapcontext(&own, &other);
}

[[gnu::noinline]] void throws() {
  std::array<char, 1000> space;
  escape(&space);
  throw 1;
}

[[gnu::noinline]] void fill_containers() {
  std::vector<int> numbers;
  std::map<int, std::string> names;
  for (int index = 0; index < 1000; ++index) {
    numbers.insert(numbers.end(), index);
    names[index] = std::string(100, 'x');
  }
  escape(numbers.data());
}

std::atomic<void*> grown;

void* grow_and_spin(void* size) {
  grown = __builtin_alloca(*static_cast<size_t*>(size));
  while (grown != nullptr) {
  }
  return nullptr;
}

void leave_a_thread_running() {
  static size_t size = 100000;
  pthread_t thread{};
  pthread_create(&thread, nullptr, grow_and_spin, &size);
  while (grown == nullptr) usleep(1000);
}

}  // namespace

int main(int count, char** words) {
  const auto is = [&](const char* name) { return count > 1 && std::strcmp(words[1], name) == 0; };
  if (is("threads")) run_threads({hold<20000>, hold<50000>});
  if (is("churn")) run_threads({churn, churn, churn, churn});
  if (is("signal") || is("altstack")) handle_signal(is("altstack"));
  if (is("running")) leave_a_thread_running();
  if (is("context")) switch_stacks();
  if (is("containers")) fill_containers();
  if (is("resident")) escape(std::memset(std::malloc(64 << 20), 1, 64 << 20));
  if (is("fork")) fork() == 0 ? escape(hold<40000>(nullptr)) : void(wait(nullptr));
  if (is("throw")) {
    try {
      throws();
    } catch (int) {
      escape(hold<60000>(nullptr));
    }
  }
  return is("status") ? 7 : 0;
}
