// Evaluates a map's expression over one tile, and folds tiles.
#pragma once

#include <stdalign.h>

#include "eval/steps.h"

// One call, shared by its tasks.
struct lw_evaluation {
    const struct lw_op *op;
    const struct lw_steps *steps;
    struct lw_tiling tiling;
    struct lw_pool *pool;
    int64_t tiles_per_task; // fewer are not worth waking a thread for
    char *output;
    const void *const *inputs;
    int64_t first_iteration, end_iteration;
};

// The registers of one task, on its stack.
struct lw_registers {
    alignas(LW_MIN_REGISTER_BYTES) char storage[LW_MAX_REGISTERS * LW_MIN_REGISTER_BYTES];
    const void *value[LW_MAX_REGISTERS]; // in the storage, or in an input that needs no copy
    const struct lw_evaluation *evaluation;
};

void lw_registers_init(struct lw_registers *registers, const struct lw_evaluation *evaluation);

void *lw_register_storage(struct lw_registers *registers, size_t number);

// Returns the tile's values, densely. They may be in `wanted`, which is NULL or has room for them.
const void *lw_evaluate_tile(struct lw_registers *registers, const struct lw_tile *tile,
                             void *wanted);

bool lw_tile_is_dense(const struct lw_tile *tile, struct lw_pitch pitch);

// The most columns that a tile of the map's fold may have.
int64_t lw_fold_columns(const struct lw_op *map);

// Folds the tiling's `fold_count` tiles from `first` on, and writes their part of the output. The
// order of a sum follows from the op's shapes and strides alone, never from the number of threads.
void lw_fold_tiles(struct lw_registers *registers, int64_t first);
