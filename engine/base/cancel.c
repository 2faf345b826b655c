#include "base/cancel.h"

#include <errno.h>
#include <math.h>

#include "os/thread.h"

bool lw_cancel_open(struct lw_cancel *cancel, struct lw_error *error)
{
    atomic_init(&cancel->requested, false);
    cancel->deadline = NULL;
    cancel->wake = lw_wakeup_open();
    return cancel->wake >= 0 || lw_fail_errno(error, errno, "cannot create an event descriptor");
}

void lw_cancel_close(struct lw_cancel *cancel)
{
    lw_fd_close(cancel->wake);
}

void lw_cancel_request(struct lw_cancel *cancel)
{
    atomic_store(&cancel->requested, true);
    lw_wakeup_raise(cancel->wake);
}

static double seconds_left(const struct lw_cancel *cancel)
{
    return cancel && cancel->deadline && *cancel->deadline > 0
               ? *cancel->deadline - lw_clock_seconds()
               : INFINITY;
}

// The cancel that takes the requests, or NULL.
static const struct lw_cancel *root_of(const struct lw_cancel *cancel)
{
    return cancel && cancel->deadline ? cancel->parent : cancel;
}

bool lw_cancel_requested(const struct lw_cancel *cancel)
{
    const struct lw_cancel *root = root_of(cancel);
    return (root && atomic_load(&root->requested)) || seconds_left(cancel) <= 0;
}

bool lw_cancel_wait(const struct lw_cancel *cancel, int descriptor, enum lw_fd_event event)
{
    const struct lw_cancel *root = root_of(cancel);
    for (double left; (left = seconds_left(cancel)) > 0;) {
        enum lw_wait_result wait = lw_fd_wait(descriptor, event, root ? root->wake : -1, left);
        if (wait == LW_WAIT_READY || (wait == LW_WAIT_FAILED && errno != EINTR))
            break;
    }
    return !lw_cancel_requested(cancel);
}

void lw_cancel_sleep(const struct lw_cancel *cancel, double seconds)
{
    lw_fd_wait(-1, LW_READABLE, cancel->wake, seconds);
}
