// How an op sees a block of memory. Element (i, j, ...) of the op's iteration k is at
// offset + k * iteration_stride + i * stride[0] + j * stride[1] + ..., counted in elements.
#pragma once

#include "base/array.h"

struct lw_view {
    enum lw_dtype dtype;
    struct lw_shape shape;
    int64_t stride[LW_MAX_RANK]; // 0 repeats an element
    int64_t iteration_stride;    // 0 for what every iteration shares
    int64_t offset;

    // A further axis, along which only LW_EXPR_GATHER moves. An extent of 0 is none.
    int64_t gather_extent, gather_stride;
};

// Row-major with no gaps, and each iteration right after the one before.
struct lw_view lw_view_dense(enum lw_dtype dtype, const struct lw_shape *shape);

// Whether one iteration's elements are row-major with no gaps.
bool lw_view_is_dense(const struct lw_view *view);

// The same elements of a dense view under another shape.
struct lw_view lw_view_reshape(const struct lw_view *view, const struct lw_shape *shape);

// Axis i of the result is axis order[i] of the view.
struct lw_view lw_view_transpose(const struct lw_view *view, const int *order);

// Repeats the view to fill a shape that it broadcasts to.
struct lw_view lw_view_broadcast(const struct lw_view *view, const struct lw_shape *shape);

// Makes `axis` the gather axis, and puts in its place an axis that repeats its first element
// `extent` times. The axis must not be empty.
struct lw_view lw_view_gather(const struct lw_view *view, int axis, int64_t extent);

// Whether both views have each element at the same bytes.
bool lw_view_coincides(const struct lw_view *a, const struct lw_view *b);

// The bytes from the start of the memory to the end of the last element of `iterations` iterations.
size_t lw_view_reach(const struct lw_view *view, int64_t iterations);
