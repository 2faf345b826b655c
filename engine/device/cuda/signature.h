// A user's source, with checks that its entry takes what the op will pass. The compiler makes them,
// since the driver knows at most the sizes of a kernel's parameters.
#pragma once

#include "device/cuda/compile.h"
#include "op/op.h"

// Made in the arena, under its guard.
struct cuda_source cuda_checked_source(struct lw_arena *arena, const struct lw_op *op);
