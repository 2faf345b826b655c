// What the files of this folder share. Nothing outside it includes this header.
#pragma once

#include <errno.h>
#include <time.h>

#include "os/libc.h"

static inline struct timespec lw_timespec(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}
