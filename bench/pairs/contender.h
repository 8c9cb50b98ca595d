// One way to read two events before and after a stretch of code. Each with_*.c defines these
// functions, and is linked with main.c into a program of its own.
#pragma once

#include <stdbool.h>

/// Counts instructions and cycles if `hardware`, and else task-clock and page-faults.
void start_counting(bool hardware);

/// Begins and ends an empty region `count` times.
void run_pairs(int count);

/// Fails if the counters did not count, and prints what else shows how they were read.
void finish_counting(void);

/// Says why no figure can be taken, and exits.
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);
