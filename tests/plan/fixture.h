// Checks and plans a graph given as the text of its nodes. x.bin holds 64 zeros of c64.
#pragma once

#include "plan/plan.h"
#include "support/suite.h"

#define READ_X "x: {type: Read, path: x.bin, stored: c64, shape: [8]}\n"
#define READ_BLOCKS "x: {type: Read, path: x.bin, stored: c64, shape: [8], frames: 2}\n"
#define DEVICE "gpu: {type: InitDevice}\nclose: {type: ReleaseDevice, in: gpu}\n"
#define BUFFER(id, shape)                                                \
    id ": {type: Allocate, device: gpu, dtype: c64, shape: " shape "}\n" \
       "free_" id ": {type: Free, in: " id "}\n"

struct result {
    struct lw_diagnostics diagnostics;
    struct lw_checked checked;
    const char *messages; // as the command prints them
};

// The node types that a graph may use. NULL, unless a test sets it, for the standard ones.
extern const struct lw_registry *test_registry;

struct result check_nodes(const char *nodes);

// The graph must be right.
struct lw_plan *plan_nodes(const char *nodes, const char *device, bool plain);
