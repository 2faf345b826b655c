// Channels' names in sorted order, for finding many of them.
#pragma once

#include "node/type.h"

struct lw_roster {
    struct lw_strings sorted; // none if the channels have no names
    const int64_t *indices;   // of each of those
    int64_t count;
};

// `names` may be NULL.
struct lw_roster lw_roster_of(struct lw_arena *arena, const char *const *names, int64_t count);

// How many have just this name. If any has, `first` is given the least of their indices.
size_t lw_roster_count(const struct lw_roster *roster, const char *name, int64_t *first);

// As lw_channel_index.
int64_t lw_roster_find(const struct lw_roster *roster, const char *wanted);
