// What a node type lowers itself through. Each call adds an instruction to the node's step and
// gives a new single-assignment value, on the node's device or on the host as its site says.
#pragma once

#include "node/type.h"
#include "op/op.h"
#include "op/stream.h"

// A view of a value. To slice, transpose or broadcast, change the view. Zeroed is no value.
struct lw_operand {
    struct lw_value *value;
    struct lw_view view;
};

struct lw_builder {
    struct lw_arena *arena;
    const void *config;
    const struct lw_array *result; // as inferred
    bool in_loop;
};

// No value if nothing is wired to that port.
struct lw_operand lw_build_input(struct lw_builder *builder, const char *port);

// Computes `expr` for each element of `shape`, to which the inputs broadcast.
struct lw_operand lw_build_map(struct lw_builder *builder, const struct lw_shape *shape,
                               const struct lw_expr *expr, const struct lw_operand *inputs,
                               size_t input_count);

// A map of one input. Gives the input itself if that is dense and `expr` only reads it.
struct lw_operand lw_build_apply(struct lw_builder *builder, const struct lw_expr *expr,
                                 struct lw_operand input);

// One item of the source, dense in this dtype and shape. The builder keeps a copy of `source`.
struct lw_operand lw_build_source(struct lw_builder *builder, const struct lw_source *source,
                                  enum lw_dtype dtype, const struct lw_shape *shape);

// Hands the sink the operand's elements in row-major order. The builder keeps a copy of `sink`.
void lw_build_sink(struct lw_builder *builder, const struct lw_sink *sink, struct lw_operand item);
