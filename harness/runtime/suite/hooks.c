/* The hooks that harness adds to a copy of Google Benchmark. They name each benchmark's region,
 * read the counters where no engine does, and fix the iterations. docs/internals/instrumentation.md
 * says how. They use no C library and no heap, so the program's memory is as it would be without
 * them. */

#include <stddef.h>

#include "../../core/message.h"
#include "counters.h"
#include "library.h"
#include "stubs.h"

#pragma GCC visibility push(hidden)

/* NOLINTNEXTLINE(readability-identifier-naming) */
extern const HarnessSuiteImage harness_image;
HarnessConstructor harness_library_construct;
void* harness_library_name(void* result, const void* name);
uint32_t harness_library_random(void* device);
void harness_library_start(HarnessState* state);
void harness_library_resume(HarnessState* state);
void harness_library_pause(HarnessState* state);
void harness_library_finish(HarnessState* state);
void harness_library_fail(HarnessState* state, const void* message);
void harness_library_skip(HarnessState* state, const void* message);
void harness_hook_resume(HarnessState* state);
void harness_hook_pause(HarnessState* state);

enum { HarnessMaxThreads = 4096, HarnessCalibrations = 5 };

typedef enum HarnessStage { HarnessBeforeLoop, HarnessCalibrating, HarnessInLoop } HarnessStage;

/* One thread's call of a benchmark, in a round that is counted. */
typedef struct HarnessCall {
  HarnessTimer* timer;
  HarnessStage stage;
  int is_timed;
  uint64_t timer_start; /* as the last hook left it */
  HarnessThreadCounters counters;
} HarnessCall;

/* A benchmark whose name the library has made before its first round. */
typedef struct HarnessListed {
  uintptr_t place;
  uint64_t name_hash;
} HarnessListed;

typedef struct HarnessHooks {
  HarnessSuite* suite;
  int reads_counters;
  int lock; /* guards the table and `constructed` */
  uint64_t last_found;
  int has_begun;
  uint32_t listed_count;
  HarnessListed listed[HARNESS_SUITE_BENCHMARKS + 2];

  /* The round that is under way. */
  HarnessBenchmark* benchmark; /* null if the table is full */
  int is_warm_up;
  uint32_t constructed;
  uint32_t call_count;
  HarnessListed named;
  size_t name_size;
  char name[HARNESS_MAX_NAME + 1];
  const HarnessState* states[HarnessMaxThreads];
  HarnessCall calls[HarnessMaxThreads];
} HarnessHooks;

static HarnessHooks** harness_place_of_hooks(void) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (HarnessHooks**)((uintptr_t)&harness_image + (uintptr_t)harness_image.state);
}

/* Maps a file to be shared, or with -1 zeroed memory. Null on failure. */
static void* harness_map(long descriptor, size_t size) {
  enum { HarnessReadWrite = 3, HarnessShared = 1, HarnessPrivateZeros = 0x4022 };
#ifdef __NR_mmap2
  const long number = __NR_mmap2;
#else
  const long number = __NR_mmap;
#endif
  const long address =
      harness_system(number, 0, (long)size, HarnessReadWrite,
                     descriptor == -1 ? HarnessPrivateZeros : HarnessShared, descriptor, 0);
  return (unsigned long)address > -4096UL ? NULL : (void*)address; /* NOLINT(*-no-int-to-ptr) */
}

static HarnessHooks* harness_map_hooks(void) {
  enum { HarnessWorkingFolder = -100, HarnessReadWrite = 2 };
  const long file =
      harness_call(__NR_openat, HarnessWorkingFolder, (long)harness_image.table, HarnessReadWrite);
  if (file < 0) return NULL;
  HarnessSuite* const suite = harness_map(file, sizeof *suite);
  harness_call(__NR_close, file, 0, 0);
  HarnessHooks* const hooks = suite != NULL ? harness_map(-1, sizeof *hooks) : NULL;
  if (hooks == NULL) return NULL;
  hooks->suite = suite;
  hooks->reads_counters = suite->counter_count != 0 || suite->reads_clock != 0;
  return hooks;
}

static HarnessHooks* harness_start_hooks(void) {
  HarnessHooks** const place = harness_place_of_hooks();
  if (*place == NULL) *place = harness_map_hooks();
  return *place;
}

static void harness_lock(HarnessHooks* hooks) {
  while (harness_try_lock(&hooks->lock)) harness_call(__NR_sched_yield, 0, 0, 0);
}

static void harness_unlock(HarnessHooks* hooks) {
  __atomic_store_n(&hooks->lock, 0, __ATOMIC_RELEASE);
}

/* Returns the length of `text`, or `room` if it was cut short to fit. */
static size_t harness_copy_text(char* copy, const char* text, size_t room) {
  for (size_t size = 0; size < room; ++size) {
    copy[size] = size + 1 < room ? text[size] : '\0';
    if (text[size] == '\0') return size;
  }
  return room;
}

static int harness_are_equal(const char* first, const char* second, size_t size) {
  while (size != 0 && first[size - 1] == second[size - 1]) --size;
  return size == 0;
}

static uint64_t harness_hash_of(const char* text) {
  uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
  for (; *text != '\0'; ++text) hash = (hash ^ (uint8_t)*text) * 0x100000001b3U;
  return hash;
}

static int harness_names_iterations(const HarnessHooks* hooks) {
  static const char part[] = "/iterations:";
  for (size_t start = 0; start + sizeof part <= hooks->name_size; ++start) {
    if (harness_are_equal(&hooks->name[start], part, sizeof part - 1)) return 1;
  }
  return 0;
}

/* Benchmarks may share a name, and run in any order. But the library first makes the names of all,
 * in the order of its array. Returns how many of this name come before this one there. */
static uint32_t harness_earlier_namesakes(const HarnessHooks* hooks) {
  enum { HarnessMaxDistance = 4096 }; /* between neighbours in that array */
  uint32_t count = 0;
  for (uint32_t index = 0; index < hooks->listed_count; ++index) {
    const HarnessListed* const listed = &hooks->listed[index];
    if (index != 0 && listed->place - listed[-1].place > HarnessMaxDistance) count = 0;
    if (listed->name_hash != hooks->named.name_hash) continue;
    if (listed->place == hooks->named.place) return count;
    ++count;
  }
  return 0;
}

/* The second benchmark of a name is NAME#2. ARMv7 has no instruction that divides. */
static void harness_number_name(HarnessHooks* hooks) {
  static const uint32_t powers[] = {1000, 100, 10, 1};
  const uint32_t number = harness_earlier_namesakes(hooks) + 1;
  if (number == 1 || hooks->name_size + sizeof "#1000" > sizeof hooks->name) return;
  hooks->name[hooks->name_size++] = '#';
  for (uint32_t index = 0, rest = number; index < 4; ++index) {
    char digit = '0';
    for (; rest >= powers[index]; rest -= powers[index]) ++digit;
    if (number >= powers[index]) hooks->name[hooks->name_size++] = digit;
  }
  hooks->name[hooks->name_size] = '\0';
}

/* The search starts at the last one found, since benchmarks come in the order of the table. */
static HarnessBenchmark* harness_find_benchmark(HarnessHooks* hooks) {
  HarnessSuite* const suite = hooks->suite;
  const size_t size = hooks->name_size;
  for (uint64_t tried = 0; tried < suite->benchmark_count; ++tried, ++hooks->last_found) {
    if (hooks->last_found >= suite->benchmark_count) hooks->last_found = 0;
    HarnessBenchmark* const known = &suite->benchmarks[hooks->last_found];
    if (known->name_size != size) continue;
    if (harness_are_equal(&suite->names[known->name], hooks->name, size)) return known;
  }
  if (suite->benchmark_count == HARNESS_SUITE_BENCHMARKS || size > HARNESS_MAX_NAME ||
      suite->names_size + size >= sizeof suite->names) {
    return NULL;
  }
  HarnessBenchmark* const added = &suite->benchmarks[suite->benchmark_count];
  added->name = suite->names_size;
  added->name_size = harness_copy_text(&suite->names[added->name], hooks->name, size + 1);
  added->fixed_iterations = suite->usual_iterations;
  suite->names_size += size;
  hooks->last_found = suite->benchmark_count++;
  return added;
}

/* The library starts a benchmark with one iteration, unless it has been told how many to run. Then
 * there is no round to spare for a warm-up, and more than Iterations(n) might overrun its data. */
static void harness_begin_round(HarnessHooks* hooks, int64_t iterations, uint32_t threads) {
  while (hooks->call_count != 0) hooks->states[--hooks->call_count] = NULL;
  hooks->has_begun = 1;
  hooks->suite->random_calls = 0;
  harness_number_name(hooks);
  HarnessBenchmark* const benchmark =
      threads <= HarnessMaxThreads ? harness_find_benchmark(hooks) : NULL;
  hooks->benchmark = benchmark;
  hooks->is_warm_up = 0;
  if (benchmark == NULL) {
    ++hooks->suite->dropped;
    return;
  }
  if ((benchmark->flags & HARNESS_SUITE_REACHED) == 0) {
    if (harness_names_iterations(hooks)) {
      if (benchmark->fixed_iterations > (uint64_t)iterations) {
        benchmark->fixed_iterations = (uint64_t)iterations;
      }
    } else if (iterations != 1) {
      benchmark->fixed_iterations = 0;
    } else {
      hooks->is_warm_up = benchmark->fixed_iterations != 0;
    }
    benchmark->flags |= HARNESS_SUITE_REACHED;
    benchmark->threads = threads;
  }
  if (!hooks->is_warm_up) hooks->call_count = threads;
}

static HarnessCall* harness_call_of(HarnessHooks* hooks, const HarnessState* state) {
  for (uint32_t index = 0; hooks != NULL && index < hooks->call_count; ++index) {
    if (hooks->states[index] == state) return &hooks->calls[index];
  }
  return NULL;
}

static void harness_add_flag(HarnessHooks* hooks, unsigned flag) {
  harness_lock(hooks);
  hooks->benchmark->flags |= flag;
  harness_unlock(hooks);
}

/* Chooses the thread's region. The query makes an engine look at the other threads, so that what
 * they did for one benchmark is not taken for work that its neighbour handed to them. */
static void harness_name_region(const char* name, size_t size) {
  HarnessAnswer answer;
  HARNESS_UNCOUNTED(harness_send_name(name, size);
                    harness_call(__NR_ioctl, -1, HARNESS_QUERY, (long)&answer));
}

static void harness_start_timing(HarnessHooks* hooks, HarnessCall* call) {
  call->timer_start = call->timer->real_start;
  call->is_timed = 1;
  if (hooks->reads_counters) harness_start_counters(&call->counters);
}

/* Link-time optimisation may inline a pause or its end, but the library's timer still shows it. */
static void harness_stop_timing(HarnessHooks* hooks, HarnessCall* call) {
  if (call->is_timed && hooks->reads_counters) harness_stop_counters(&call->counters);
  if (call->stage == HarnessInLoop &&
      (call->timer->is_running != call->is_timed || call->timer->real_start != call->timer_start)) {
    harness_add_flag(hooks, HARNESS_SUITE_UNSEEN);
  }
  call->is_timed = 0;
}

static void harness_end_call(HarnessHooks* hooks, HarnessCall* call, const HarnessState* state) {
  hooks->states[call - hooks->calls] = NULL;
  if (call->stage != HarnessInLoop) return;
  harness_stop_timing(hooks, call);
  harness_name_region("", 0);
  harness_lock(hooks);
  ++hooks->benchmark->calls;
  hooks->benchmark->iterations += (uint64_t)(state->iterations + state->batch_leftover);
  if (hooks->reads_counters) harness_close_counters(&call->counters, hooks->benchmark);
  harness_unlock(hooks);
}

/* Before each round, the library makes the benchmark's full name for a line of its log. */
void* harness_on_name(void* string, const void* owner) {
  HarnessHooks* const hooks = harness_start_hooks();
  if (hooks == NULL) return string;
  const char* const name = harness_text_of(string, harness_image.uses_libcxx != 0);
  hooks->name_size = harness_copy_text(hooks->name, name, sizeof hooks->name);
  hooks->constructed = 0;
  hooks->named.place = (uintptr_t)owner;
  hooks->named.name_hash = harness_hash_of(hooks->name);
  if (hooks->has_begun) return string;
  /* As it applies its filter, the library makes each benchmark in one place on the stack. */
  uint32_t count = hooks->listed_count;
  if (count != 0 && hooks->listed[count - 1].place == hooks->named.place) --count;
  if (count == sizeof hooks->listed / sizeof *hooks->listed) return string;
  hooks->listed[count].place = hooks->named.place;
  hooks->listed[count].name_hash = hooks->named.name_hash;
  hooks->listed_count = count + 1;
  return string;
}

#ifndef __aarch64__
void* harness_hook_name(void* result, const void* name) {
  harness_library_name(result, name);
  return harness_on_name(result, name);
}
#endif

/* The library repeats a round until it has taken long enough. With a time of minus infinity it
 * goes on, and with infinity it is done. A round that is not announced by its name is for a memory
 * manager or a profiler, and is left alone. So is the state of Setup or Teardown, which has no
 * timer. */
static void harness_on_construct(HarnessHooks* hooks, HarnessState* state,
                                 HarnessArguments arguments) {
  if (arguments.iterations != (uintptr_t)state->iterations) {
    hooks->suite->is_unfamiliar = 1;
    return;
  }
  if (arguments.timer == NULL) return;
  harness_lock(hooks);
  const uint32_t index = hooks->constructed++;
  if (index == 0) harness_begin_round(hooks, state->iterations, arguments.threads);
  harness_unlock(hooks);
  if (index >= arguments.threads) return;

  for (unsigned kind = 0; hooks->suite->is_fixed != 0 && kind < 3; ++kind) {
    arguments.timer->used[kind] = hooks->is_warm_up ? HARNESS_MINUS_INFINITY : HARNESS_INFINITY;
  }
  if (index >= hooks->call_count) return;
  if (hooks->benchmark->fixed_iterations != 0) {
    state->iterations = (int64_t)hooks->benchmark->fixed_iterations;
  }
  hooks->calls[index].timer = arguments.timer;
  hooks->calls[index].stage = HarnessBeforeLoop;
  hooks->calls[index].is_timed = 0;
  hooks->states[index] = state;
}

uintptr_t harness_hook_construct(uintptr_t w0, uintptr_t w1, uintptr_t w2, uintptr_t w3,
                                 uintptr_t w4, uintptr_t w5, uintptr_t w6, uintptr_t w7,
                                 uintptr_t w8, uintptr_t w9, uintptr_t w10, uintptr_t w11) {
  const uintptr_t words[] = {w0, w1, w2, w3, w4, w5, w6, w7};
  harness_library_construct(w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11);
  HarnessHooks* const hooks = *harness_place_of_hooks();
  if (hooks != NULL) {
    harness_on_construct(hooks, (HarnessState*)w0, /* NOLINT(performance-no-int-to-ptr) */
                         harness_read_arguments(words, harness_image.state_takes_name != 0));
  }
  return w0;
}

/* The library's own function waits for the other threads, and may call the hook of ResumeTiming.
 * That begins no region, since the name is sent only afterwards. */
void harness_on_start(HarnessState* state) {
  HarnessHooks* const hooks = *harness_place_of_hooks();
  HarnessCall* const call = harness_call_of(hooks, state);
  if (call != NULL && hooks->reads_counters) {
    harness_open_counters(&call->counters, hooks->suite);
    call->stage = HarnessCalibrating;
    for (int round = 0; round < HarnessCalibrations; ++round) {
      harness_hook_resume(state);
      harness_hook_pause(state);
      harness_take_as_overhead(&call->counters, round == 0);
    }
    call->stage = HarnessBeforeLoop;
  }
  harness_library_start(state);
  if (call == NULL) return;
  harness_name_region(hooks->name, hooks->name_size);
  call->stage = HarnessInLoop;
  harness_start_timing(hooks, call);
}

void harness_on_resume(HarnessState* state) {
  HarnessHooks* const hooks = *harness_place_of_hooks();
  HarnessCall* const call = harness_call_of(hooks, state);
  if (call != NULL && call->stage == HarnessInLoop) harness_stop_timing(hooks, call);
  if (call == NULL || call->stage != HarnessCalibrating) harness_library_resume(state);
  if (call != NULL && call->stage != HarnessBeforeLoop) harness_start_timing(hooks, call);
}

void harness_on_pause(HarnessState* state) {
  HarnessHooks* const hooks = *harness_place_of_hooks();
  HarnessCall* const call = harness_call_of(hooks, state);
  if (call != NULL) harness_stop_timing(hooks, call);
  if (call == NULL || call->stage != HarnessCalibrating) harness_library_pause(state);
}

void harness_on_finish(HarnessState* state) {
  HarnessHooks* const hooks = *harness_place_of_hooks();
  HarnessCall* const call = harness_call_of(hooks, state);
  if (call != NULL) harness_end_call(hooks, call, state);
  harness_library_finish(state);
}

/* A benchmark may leave its loop at once after this, or may give up before or after the loop. */
static void harness_give_up(HarnessState* state, const void* message, unsigned flag) {
  HarnessHooks* const hooks = *harness_place_of_hooks();
  if (hooks == NULL || hooks->benchmark == NULL) return;
  HarnessCall* const call = harness_call_of(hooks, state);
  if (call != NULL) harness_end_call(hooks, call, state);
  const char* const text = harness_image.message_is_string != 0
                               ? harness_text_of(message, harness_image.uses_libcxx != 0)
                               : (const char*)message;
  harness_lock(hooks);
  HarnessBenchmark* const benchmark = hooks->benchmark;
  if (benchmark->message[0] == '\0') {
    harness_copy_text(benchmark->message, text, sizeof benchmark->message);
  }
  benchmark->flags |= flag;
  harness_unlock(hooks);
}

void harness_on_fail(HarnessState* state, const void* message) {
  harness_give_up(state, message, HARNESS_SUITE_FAILED);
  harness_library_fail(state, message);
}

void harness_on_skip(HarnessState* state, const void* message) {
  harness_give_up(state, message, HARNESS_SUITE_SKIPPED);
  harness_library_skip(state, message);
}

/* Takes the place of std::random_device where the work is fixed. It may lie in another file than
 * the other hooks. Each round gets the same numbers, whatever has run before it. */
uint32_t harness_hook_random(void* device) {
  HarnessHooks* const hooks = harness_start_hooks();
  if (hooks == NULL) return harness_library_random(device);
  harness_lock(hooks);
  uint64_t mixed = ++hooks->suite->random_calls * 0x9e3779b97f4a7c15U;
  harness_unlock(hooks);
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
  return (uint32_t)(mixed ^ mixed >> 32);
}

#pragma GCC visibility pop
