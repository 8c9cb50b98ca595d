/* The sizes of the runtime's tables on Linux. Memory is touched only as it is used. */
#ifndef HARNESS_RUNTIME_LINUX_SIZES_H
#define HARNESS_RUNTIME_LINUX_SIZES_H

#ifndef HARNESS_MAX_REGIONS
#define HARNESS_MAX_REGIONS 4096
#endif

#endif
