// Finds the largest whole number that fits, by trying as few as it can.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum lw_verdict {
    LW_FITS,
    LW_TOO_LARGE,
    LW_INVALID, // the graph is refused with this value, which says nothing of memory
    LW_BROKEN,  // any other failure, or a stop request
};

enum lw_trial {
    LW_TRY_PREPARING, // allocate and plan
    LW_TRY_RUNNING,   // and run one iteration
};

struct lw_search {
    int64_t least, first, most; // 0 <= least <= first <= most < INT64_MAX
    enum lw_verdict (*try)(void *context, enum lw_trial trial, int64_t value);
    bool (*reset)(void *context);
    void *context;
};

enum lw_finding {
    LW_FOUND,         // `value` has run, and the next is too large or above the most
    LW_NOTHING_FITS,  // `value` is too large, and no smaller one is valid
    LW_ENDS_INVALID,  // `value` is invalid, and no smaller one is known to be too large
    LW_ENDS_BROKEN,   // at `value`
    LW_DEVICE_SPOILT, // `value` did fit, and does not even after a reset
};

enum lw_finding lw_search(const struct lw_search *search, int64_t *value);
