#include "base/cancel.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

bool lw_cancel_open(struct lw_cancel *cancel, struct lw_error *error)
{
    atomic_init(&cancel->requested, false);
    cancel->deadline = NULL;
    cancel->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return cancel->wake >= 0 || lw_fail_errno(error, errno, "cannot create an event descriptor");
}

void lw_cancel_close(struct lw_cancel *cancel)
{
    close(cancel->wake);
}

void lw_cancel_request(struct lw_cancel *cancel)
{
    atomic_store(&cancel->requested, true);
    eventfd_write(cancel->wake, 1);
}

static double seconds_left(const struct lw_cancel *cancel)
{
    return cancel && cancel->deadline && *cancel->deadline > 0
               ? *cancel->deadline - lw_clock_seconds()
               : INFINITY;
}

// The one that takes the requests, or NULL.
static const struct lw_cancel *root_of(const struct lw_cancel *cancel)
{
    return cancel && cancel->deadline ? cancel->parent : cancel;
}

bool lw_cancel_requested(const struct lw_cancel *cancel)
{
    const struct lw_cancel *root = root_of(cancel);
    return (root && atomic_load(&root->requested)) || seconds_left(cancel) <= 0;
}

bool lw_cancel_wait(const struct lw_cancel *cancel, int descriptor, short events)
{
    const struct lw_cancel *root = root_of(cancel);
    struct pollfd watched[] = {{.fd = descriptor, .events = events},
                               {.fd = root ? root->wake : -1, .events = POLLIN}};
    for (double left; (left = seconds_left(cancel)) > 0;) {
        int ready = poll(watched, 2, (int)fmin(ceil(1e3 * left), INT_MAX));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            break;
    }
    return !lw_cancel_requested(cancel);
}

void lw_cancel_sleep(const struct lw_cancel *cancel, double seconds)
{
    struct pollfd watched = {.fd = cancel->wake, .events = POLLIN};
    time_t whole = (time_t)seconds;
    ppoll(&watched, 1, &(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}
