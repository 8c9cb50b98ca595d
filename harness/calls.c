/* The runtime of the probes that `harness instrument` adds. That command compiles it for each
 * image, with the sizes that the image needs; the defaults here are for tools that read the file
 * alone. */
#include "core/environment.h"

#ifndef HARNESS_CALLS_FUNCTIONS
#define HARNESS_CALLS_FUNCTIONS 1
#define HARNESS_CALLS_EDGES 64
#define HARNESS_CALLS_DEPTH 8
#define HARNESS_CALLS_BLOCKS 1
#define HARNESS_CALLS_SPANS 1
#define HARNESS_CALLS_THREADS 1
#define HARNESS_CALLS_MAIN 0
#define HARNESS_CALLS_SPACE 8
#define HARNESS_CALLS_CLOCK "cycles"
#endif

#if HARNESS_ON_LINUX

#include "calls/process.h"

#else

#include "bare_probes.h"

/* It builds on the probe. */
#include "calls/firmware.h"

#endif
