// Two faults within this process are not its own: that of a user's kernel on an OpenCL CPU, and
// that of a library on a damaged file. Each gets a message and an exit status. Any other goes to
// whoever had the signal before.
#pragma once

#include "api/options.h"

// A run or a search, as a signal handler may use it.
struct work {
    void *context;
    void (*stop)(void *context);
    const char *(*running_kernel)(void *context); // its id, or NULL
};

// Each holds until it is called with NULL. The options say where the report goes.
void catch_crashes(const struct lw_options *options);
void watch_kernels(const struct work *work);
