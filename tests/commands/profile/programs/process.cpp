// Usage: process SCENARIO [LIBRARY]. What only a process can do to its calls.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>

#define KEPT extern "C" __attribute__((noipa))

namespace {
thread_local volatile int sink;
volatile sig_atomic_t ticks;
sigjmp_buf way_out;

struct Guard {
  Guard() = default;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();
};
}  // namespace

KEPT void leaf() { sink = sink + 1; }
KEPT void* work(void* turns) {
  for (size_t turn = 0; turn < reinterpret_cast<size_t>(turns); ++turn) leaf();
  return nullptr;
}

KEPT void cleans_up() { sink = sink + 2; }
Guard::~Guard() { cleans_up(); }
KEPT void throws() { throw 1; }
KEPT void is_left() {
  const Guard guard;
  throws();
}
KEPT void afterwards() { sink = sink + 3; }
KEPT void catches() {
  try {
    is_left();
  } catch (int) {
    afterwards();
  }
}

KEPT void in_handler() { ticks = ticks + 1; }
KEPT void on_signal(int number) {
  in_handler();
  if (number == SIGUSR2) siglongjmp(way_out, 1);
}
KEPT void is_interrupted() {
  while (ticks < 20) leaf();
}
KEPT void raises() {
  if (sigsetjmp(way_out, 1) == 0) raise(SIGUSR2);
  afterwards();
  sink = 0;
}

KEPT void run_threads(size_t count, size_t at_once) {
  std::array<pthread_t, 4> threads{};
  for (size_t done = 0; done < count; done += at_once) {
    for (size_t index = 0; index < at_once; ++index) {
      pthread_create(&threads.at(index), nullptr, work,
                     reinterpret_cast<void*>(1000 * (index + 1)));
    }
    for (size_t index = 0; index < at_once; ++index) pthread_join(threads.at(index), nullptr);
  }
}

KEPT void forks(char* program) {
  if (fork() == 0) {
    work(reinterpret_cast<void*>(300));
    execl(program, program, "leaf", nullptr);
  }
  wait(nullptr);
}

KEPT void switch_stacks(int turns) {
  static std::array<char, 100000> stack;
  static ucontext_t own;
  static ucontext_t other;
  getcontext(&other);
  other.uc_stack = {stack.data(), 0, stack.size()};
  makecontext(
      &other,
      [] {
        for (;;) swapcontext(&other, (leaf(), &own));
      },
      0);
  for (int turn = 0; turn < turns; ++turn) swapcontext(&own, &other);
}

KEPT void loads(const char* path) {
  for (int turn = 0; turn < 2; ++turn) {
    void* const library = dlopen(path, RTLD_LAZY);
    reinterpret_cast<void (*)()>(dlsym(library, "library_entry"))();
    dlclose(library);
  }
}

int main(int count, char** words) {
  const auto is = [&](const char* name) { return count > 1 && std::strcmp(words[1], name) == 0; };
  for (const int number : {SIGALRM, SIGUSR2}) signal(number, on_signal);
  if (is("leaf")) leaf();
  if (is("threads")) run_threads(4, 4);
  if (is("many")) run_threads(300, 1);
  for (int turn = 0; turn < 3; ++turn) {
    if (is("throw")) catches();
    if (is("raise")) raises();
  }
  if (is("timer")) {
    const itimerval often = {{0, 2000}, {0, 2000}};
    setitimer(ITIMER_REAL, &often, nullptr);
    is_interrupted();
    signal(SIGALRM, SIG_IGN);
  }
  if (void (*volatile handler)(int) = on_signal; is("pointer")) handler(0);
  if (is("fork")) forks(words[0]);
  if (is("context")) switch_stacks(5);
  for (int turn = 0; turn < 2 && is("fibers"); ++turn) {
    pthread_t thread{};
    pthread_create(
        &thread, nullptr, [](void* none) { return switch_stacks(10000), none; }, nullptr);
    pthread_join(thread, nullptr);
  }
  if (is("load")) loads(words[2]);
  if (is("killed")) kill((work(reinterpret_cast<void*>(500)), getpid()), SIGKILL);
  return 0;
}
