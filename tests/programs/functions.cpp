// Usage: functions SCENARIO TURNS [LIBRARY]. Each scenario calls spin(TURNS) a known number of
// times inside the function that it is named for, and again after leaving it in some irregular way.
#include <dlfcn.h>
#include <ucontext.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "spin.h"

#define KEEP __attribute__((noinline, used))

namespace {

unsigned long turns;
const char* library_path;
sigjmp_buf landing;
volatile int sink;

struct Cleanup {
  ~Cleanup() { spin(turns); }
};

KEEP void raise_error() {
  spin(turns);
  throw 1;
}

KEEP void jump_away(int value) {
  spin(turns);
  siglongjmp(landing, value);
}

void spin_in_handler(int /*number*/) { spin(turns); }

int compare(const void* /*left*/, const void* /*right*/) {
  spin(turns);
  return 0;
}

ucontext_t main_context;
ucontext_t other_context;

}  // namespace

// 2 calls: one before the throw, and one in the destructor.
KEEP void throws() {
  const Cleanup cleanup;
  raise_error();
}

// 3 calls
KEEP void catches() {
  try {
    raise_error();
  } catch (int) {
    spin(turns);
  }
  spin(turns);
  sink = 0;
}

// 1 call
KEEP void jumps_out() {
  jump_away(1);
  sink = 0;
}

// 2 calls
KEEP void jumps_within() {
  if (sigsetjmp(landing, 1) == 0) jump_away(1);
  spin(turns);
}

// 1 call: the handler's is not part of it.
KEEP void is_signalled() {
  std::signal(SIGUSR1, spin_in_handler);
  std::raise(SIGUSR1);
  spin(turns);
  sink = 0;
}

// No call: the handler makes one, and then jumps out past this function.
KEEP void is_abandoned() {
  std::signal(SIGUSR1, jump_away);
  std::raise(SIGUSR1);
  sink = 0;
}

// 1 call, back from the C library, which is reached by a tail call.
KEEP void sorts() {
  static int pair[2];
  std::qsort(pair, 2, sizeof *pair, compare);
}

// 1 call, in a function that is also a signal handler.
KEEP void calls_handler() {
  static void (*volatile handler)(int) = spin_in_handler;
  std::signal(SIGUSR1, handler);
  handler(0);
  sink = 0;
}

// The outer activation catches what the inner one throws, with `between` in the middle.
void evaluates();
KEEP void between() {
  evaluates();
  sink = 0;
}
KEEP void evaluates() {
  if (sink == 9) raise_error();
  sink = 9;
  try {
    between();
  } catch (int) {
    spin(turns);
  }
}

KEEP void yields() {
  for (;;) swapcontext(&other_context, &main_context);
}

namespace shapes {
// 1 call in each
KEEP void area(int /*side*/) { spin(turns); }
KEEP void area(double /*radius*/) { spin(turns); }
template <typename T>
KEEP T scale(T value) {
  spin(turns);
  return value;
}
}  // namespace shapes

// GCC makes a copy for the constant and drops the original. 1 call.
static __attribute__((noinline)) void specialised(int unused, unsigned long count) {
  spin(count);
  sink = unused;
}

namespace {

void overloads() {
  shapes::area(sink);
  shapes::area(sink * 0.5);
  sink = shapes::scale(+sink);
  specialised(7, turns);
}

// 2 calls, in two loadings of the library.
void loads() {
  for (int round = 0; round < 2; ++round) {
    void* const library = dlopen(library_path, RTLD_LAZY);
    reinterpret_cast<void (*)(unsigned long)>(dlsym(library, "library_work"))(turns);
    dlclose(library);
  }
}

void switches_stacks() {
  static char stack[1 << 16];
  getcontext(&other_context);
  other_context.uc_stack = {stack, 0, sizeof stack};
  makecontext(&other_context, yields, 0);
  for (int round = 0; round < 3; ++round) swapcontext(&main_context, &other_context);
}

const struct {
  const char* name;
  void (*run)();
} kScenarios[] = {{"throws", throws},
                  {"catches", catches},
                  {"jumps_out", jumps_out},
                  {"jumps_within", jumps_within},
                  {"is_signalled", is_signalled},
                  {"is_abandoned", is_abandoned},
                  {"sorts", sorts},
                  {"calls_handler", calls_handler},
                  {"evaluates", evaluates},
                  {"overloads", overloads},
                  {"loads", loads},
                  {"switches_stacks", switches_stacks}};

KEEP void survive(void (*scenario)()) {
  try {
    if (sigsetjmp(landing, 1) == 0) scenario();
  } catch (int) {
    sink = 1;
  }
  spin(turns);
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  turns = std::strtoul(arguments[2], nullptr, 10);
  library_path = arguments[3];
  for (const auto& scenario : kScenarios) {
    if (std::strcmp(scenario.name, arguments[1]) != 0) continue;
    survive(scenario.run);
    spin(turns);
    return 0;
  }
  return 2;
}
