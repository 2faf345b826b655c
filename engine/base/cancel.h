// A request to give up, which also wakes whoever waits on a pipe.
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "os/file.h"

struct lw_cancel {
    atomic_bool requested;
    int wake; // from lw_wakeup_open

    // A cancel with a `deadline` is a timeout, and is not opened. It counts as requested at that
    // time of lw_clock_seconds, or once `parent` is. A time of 0 is no deadline, and `parent` may
    // be NULL.
    const double *deadline;
    const struct lw_cancel *parent;
};

bool lw_cancel_open(struct lw_cancel *cancel, struct lw_error *error);
void lw_cancel_close(struct lw_cancel *cancel);

// Safe in any thread and in a signal handler.
void lw_cancel_request(struct lw_cancel *cancel);

// The two below take NULL for a request that never comes.
bool lw_cancel_requested(const struct lw_cancel *cancel);

// Waits until `descriptor` is ready, or has ended or failed. False if cancelled.
bool lw_cancel_wait(const struct lw_cancel *cancel, int descriptor, enum lw_fd_event event);

// Sleeps for so long, or less after a request or a signal. The cancel must be open.
void lw_cancel_sleep(const struct lw_cancel *cancel, double seconds);
