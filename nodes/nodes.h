// Every node type. To add one, write its file and add it to this list.
#pragma once

#include "node/type.h"
#include "nodes/array/types.h"
#include "nodes/blas/types.h"
#include "nodes/data/types.h"
#include "nodes/kernel/types.h"
#include "nodes/signal/types.h"
#include "nodes/subgraph/types.h"

#define LW_NODE_TYPES(X) \
    X(init_device)       \
    X(init_library)      \
    X(allocate)          \
    X(download)          \
    X(upload)            \
    X(copy)              \
    X(synchronize)       \
    X(free)              \
    X(release_library)   \
    X(release_device)    \
    X(fft)               \
    X(loop)              \
    X(fail)              \
    X(feedback)          \
    X(select)            \
    X(accumulate)        \
    X(clear_error)       \
    LW_ARRAY_TYPES(X)    \
    LW_SIGNAL_TYPES(X)   \
    LW_BLAS_TYPES(X)     \
    LW_KERNEL_TYPES(X)   \
    LW_SUBGRAPH_TYPES(X) \
    LW_DATA_TYPES(X)

#define LW_DECLARE_NODE_TYPE(name) extern const struct lw_node_type lw_node_##name;
LW_NODE_TYPES(LW_DECLARE_NODE_TYPE) // NOLINT(readability-redundant-declaration)
