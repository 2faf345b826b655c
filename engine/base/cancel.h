// A request to give up, which also wakes whoever waits on a pipe.
#pragma once

#include <stdatomic.h>

#include "base/error.h"

struct lw_cancel {
    atomic_bool requested;
    int wake; // an eventfd

    // One that has a deadline is not opened. It is requested with its parent, which may be NULL, or
    // at that time of lw_clock_seconds, unless that is 0.
    const double *deadline;
    const struct lw_cancel *parent;
};

bool lw_cancel_open(struct lw_cancel *cancel, struct lw_error *error);
void lw_cancel_close(struct lw_cancel *cancel);

// Safe in any thread and in a signal handler.
void lw_cancel_request(struct lw_cancel *cancel);

// The two below take NULL for a request that never comes.
bool lw_cancel_requested(const struct lw_cancel *cancel);

// Waits until `descriptor` has one of poll's `events`, an end or an error. False if cancelled.
bool lw_cancel_wait(const struct lw_cancel *cancel, int descriptor, short events);

// Sleeps for so long, or less after a request or a signal. It must have been opened.
void lw_cancel_sleep(const struct lw_cancel *cancel, double seconds);
