// Takes out of a map the terms that have far fewer values than its domain has elements, such as
// those of one index alone. Each becomes a small map of its own, whose output the rest reads.
#pragma once

#include "op/op.h"

enum {
    LW_MOST_HOISTED_BYTES = 1 << 20 // of one table; a larger one would not stay in the cache
};

struct lw_hoisted {
    struct lw_op rest; // its inputs are the map's, followed by the tables

    // They have the map's inputs. One whose values all iterations share has a single iteration.
    struct lw_op *tables;
    size_t table_count;
};

// In the arena, so it needs a guard.
const struct lw_hoisted *lw_hoist(struct lw_arena *arena, const struct lw_op *map);
