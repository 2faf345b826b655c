// Every node type. To add one, write its file and add it to this list.
#pragma once

#include "node/type.h"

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
    X(gemm)              \
    X(convert)           \
    X(loop)              \
    X(fail)              \
    X(clear_error)       \
    X(read)              \
    X(write)

#define LW_DECLARE_NODE_TYPE(name) extern const struct lw_node_type lw_node_##name;
LW_NODE_TYPES(LW_DECLARE_NODE_TYPE) // NOLINT(readability-redundant-declaration)
