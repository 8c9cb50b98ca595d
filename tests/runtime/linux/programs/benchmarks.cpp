// The benchmarks named faults_* take 5 counted page faults in each iteration.

#include <harness/gbench.hpp>

#include <thread>

#include "faults.h"

namespace {

void faults_plain(benchmark::State& state) {
  warm_up();
  for (auto _ : harness::counted(state)) fault(5);
  fault(100);
}
BENCHMARK(faults_plain)->Iterations(200)->Threads(1)->Threads(3);
BENCHMARK(faults_plain)->Name("faults_open_ended")->MinTime(0.01);

void faults_paused(benchmark::State& state) {
  warm_up();
  benchmark::State* const pointer = &state;
  for (auto _ : harness::counted(state)) {
    fault(1);
    harness::pause(state);
    fault(11);
    harness::resume(state);
    fault(2);
    state.PauseTiming();
    fault(13);
    pointer->ResumeTiming();
    fault(2);
  }
}
BENCHMARK(faults_paused)->Iterations(200)->Threads(1)->Threads(3);

void faults_many(benchmark::State& state) {
  warm_up();
  for (auto _ : harness::counted(state,
                                 "task-clock,cpu-clock,time,major-faults,minor-faults,faults,"
                                 "alignment-faults,emulation-faults,page-faults:u,page-faults")) {
    fault(5);
  }
}
BENCHMARK(faults_many)->Iterations(200)->Threads(2);

void own_list(benchmark::State& state) {
  for (auto _ : harness::counted(state, "unheard-of")) harness::clobber();
}
BENCHMARK(own_list)->Iterations(1)->Repetitions(2);

void own_label(benchmark::State& state) {
  own_list(state);
  state.SetLabel("mine");
}
BENCHMARK(own_label)->Iterations(1);

void skipped(benchmark::State& state) {
  if (state.range(0) == 0) state.SkipWithError("before");
  for (auto _ : harness::counted(state)) {
    state.SkipWithError("inside");
    break;
  }
}
BENCHMARK(skipped)->Arg(0)->Arg(1)->Threads(2);

// The pause must reach the library's timer, in a loop that is not counted too.
void sleeps(benchmark::State& state) {
  for (auto _ : state) {
    state.PauseTiming();
    usleep(200000);
    state.ResumeTiming();
  }
}
BENCHMARK(sleeps)->Iterations(1);

void hands_off(benchmark::State& state) {
  for (auto _ : harness::counted(state)) std::thread([] { fault(2000); }).join();
}
BENCHMARK(hands_off)->Iterations(5);

template <int Instructions>
__attribute__((always_inline)) inline void idle() {
  __asm__ __volatile__(".rept %c0\nnop\n.endr" : : "i"(Instructions));
}

template <int Instructions>
void idle_plain(benchmark::State& state) {
  for (auto _ : harness::counted(state)) idle<Instructions>();
}
BENCHMARK(idle_plain<100>)->Iterations(1000)->Threads(1)->Threads(3);
BENCHMARK(idle_plain<300>)->Iterations(1000);

void idle_paused(benchmark::State& state) {
  for (auto _ : harness::counted(state)) {
    idle<60>();
    state.PauseTiming();
    idle<500>();
    state.ResumeTiming();
    idle<40>();
  }
}
BENCHMARK(idle_paused)->Iterations(1000)->Threads(1)->Threads(3);

}  // namespace

BENCHMARK_MAIN();
