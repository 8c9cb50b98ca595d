/* The memory that harness shares with its hooks in a Google Benchmark program. It lasts for one
 * run, and has the same layout for 32-bit and 64-bit programs. */
#ifndef HARNESS_CORE_SUITE_H
#define HARNESS_CORE_SUITE_H

#include <stdint.h>

#define HARNESS_SUITE_BENCHMARKS 4096
#define HARNESS_SUITE_NAME_BYTES 1048576
#define HARNESS_SUITE_MESSAGE_BYTES 200

/* The perf events that a thread can read. The clock has the index after the last of them. */
#define HARNESS_SUITE_COUNTERS 32
#define HARNESS_SUITE_CLOCK HARNESS_SUITE_COUNTERS

/* Bits of HarnessBenchmark's flags. */
#define HARNESS_SUITE_SKIPPED 1U /* it called SkipWithMessage */
#define HARNESS_SUITE_FAILED 2U  /* it called SkipWithError */
#define HARNESS_SUITE_UNSEEN 4U  /* its timer was started or stopped with no call of a hook */
#define HARNESS_SUITE_REACHED 8U /* the library has begun a round of it */

typedef struct HarnessSuiteCounter {
  uint64_t attributes[9]; /* a perf_event_attr of PERF_ATTR_SIZE_VER1 */
  int64_t leader;         /* the index of its group's leader, or -1 */
} HarnessSuiteCounter;

/* One counter over the timed parts of a benchmark. */
typedef struct HarnessSuiteSum {
  uint64_t raw;
  uint64_t overhead; /* the part of `raw` that reading the counters took */
  uint64_t enabled;
  uint64_t running;
  int64_t error; /* the errno of its opening, or -1 if a read has failed */
} HarnessSuiteSum;

/* A round is one call of a benchmark's function in each of its threads. */
typedef struct HarnessBenchmark {
  uint64_t name; /* an offset in the table's names */
  uint64_t name_size;
  uint64_t fixed_iterations; /* of each round; 0 leaves them to the library */
  uint64_t flags;
  uint64_t threads;
  uint64_t calls; /* that were counted */
  uint64_t iterations;
  uint64_t own_ns; /* the CPU time of those calls, if counters or the clock are read */
  uint64_t process_ns;
  char message[HARNESS_SUITE_MESSAGE_BYTES];
  HarnessSuiteSum sums[HARNESS_SUITE_COUNTERS + 1];
} HarnessBenchmark;

typedef struct HarnessSuite {
  uint64_t is_fixed;         /* the clock is to have no say in the work */
  uint64_t usual_iterations; /* for the benchmarks that harness has not entered */
  uint64_t reads_clock;
  uint64_t counter_count;
  HarnessSuiteCounter counters[HARNESS_SUITE_COUNTERS];

  uint64_t random_calls;  /* of std::random_device, since the round began */
  uint64_t dropped;       /* rounds of benchmarks that there was no room for */
  uint64_t is_unfamiliar; /* the library's objects are not laid out as the hooks expect */
  uint64_t benchmark_count;
  uint64_t names_size;
  char names[HARNESS_SUITE_NAME_BYTES];
  HarnessBenchmark benchmarks[HARNESS_SUITE_BENCHMARKS];
} HarnessSuite;

/* What harness writes into the hooks' code about the file that it adds them to. */
typedef struct HarnessSuiteImage {
  int64_t state;              /* the distance from here to a word of zeroed data */
  uint64_t state_takes_name;  /* the constructor of State does so from version 1.8 on */
  uint64_t message_is_string; /* and likewise SkipWithError takes a std::string */
  uint64_t uses_libcxx;
  char table[40]; /* the path of the HarnessSuite */
} HarnessSuiteImage;

/* The room for the instructions that the branch to a hook has displaced. */
#define HARNESS_SUITE_MOVED_BYTES 192

#endif
