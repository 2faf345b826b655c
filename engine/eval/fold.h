// Folds tiles. The order of a sum follows from the op's shapes and strides alone, never from the
// threads that there are.
#pragma once

#include "eval/tile.h"

// The most columns that a tile of the map's fold may have.
int64_t lw_fold_columns(const struct lw_op *map);

// Folds the tiling's `fold_count` tiles from `first` on, and writes their part of the output.
void lw_fold_tiles(struct lw_registers *registers, int64_t first);
