/* The region runtime. Compile this one file, as C99 or C++14, into each program and shared library
 * that has regions. It needs only the C library. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "harness.h"

#if HARNESS_HAS_RUNTIME

#ifdef HARNESS_PROBE_HEADER
#include "core/probe.h"
#include HARNESS_PROBE_HEADER
#else
#include "../backends/perf_event/probe/probe.h"
#endif

#include "hosted/counters.h"
#include "hosted/lifetime.h"

#endif
