/* The region runtime. Compile this one file, as C99 or C++14, into each program and shared library
 * that has regions. On Linux it needs only the C library, and on bare metal nothing. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "harness.h"

#if HARNESS_HAS_RUNTIME

#ifdef HARNESS_PROBE_HEADER
#include "core/probe.h"
#include HARNESS_PROBE_HEADER
#else
#include "../backends/probes/perf_event/probe.h"
#endif

#include "runtime/linux/counters.h"
#include "runtime/linux/lifetime.h"

#elif HARNESS_HAS_BARE_RUNTIME

#include "runtime/bare/probes.h"

/* These build on the probe. */
#include "runtime/bare/control.h"
#include "runtime/bare/report.h"

#endif
