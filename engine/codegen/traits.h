// What a back end asks of an op before it has a kernel generated.
#pragma once

#include "op/op.h"

// Whether a map only sets every byte to 0. Most graphs have no other, and so compile nothing.
bool lw_map_is_zero_fill(const struct lw_op *map);

// Whether it does more with f64 or c128 than copy or clear it.
bool lw_op_computes_in_double(struct lw_arena *arena, const struct lw_op *op);

// Whether it does what a device without double precision cannot do in software.
bool lw_op_needs_doubles(struct lw_arena *arena, const struct lw_op *op);
