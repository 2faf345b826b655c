// Node types that only the tests have, for the kinds of state that no shipped node declares.
#pragma once

#include "node/type.h"

// The standard nodes, and these two, which work along the last axis of `in`:
//   Delay       by `samples`, after zeros or the array `initial`
//   RunningSum  from zero or the array `initial`
const struct lw_registry *stateful_nodes(void);
