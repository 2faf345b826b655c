// An op with two outputs and a node type for it, which only these suites have. The back end BACKEND
// runs the op, and every other one lacks it.
#pragma once

#include "op/op.h"

// Sorts an f32 vector. The second output, which is optional, has the i64 index of each value.
#define TEST_OP_SORT LW_OP_KIND_COUNT

// The node type TestSort gives the `values`, their `order`, or `both` as 100 * order + values.
