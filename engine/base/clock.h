#pragma once

#include <time.h>

// Seconds since some moment, on a clock that is never set.
static inline double lw_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
