// What the BLAS nodes share. In its shapes, each is the product of two stacks of matrices.
#pragma once

#include "node/builder.h"
#include "node/infer.h"

// An operand as a stack of matrices. A vector is a row on the left and a column on the right.
struct lw_factor {
    const char *port;
    bool outer_first; // the outer axis comes before the inner one in memory

    // lw_product_infer finds the rest.
    struct lw_shape batch;
    int64_t outer, inner; // the length that reaches the result, and the one that is summed over
    int outer_axis;       // of the operand; -1 for a vector
};

// The config of a BLAS node, or the start of it.
struct lw_product {
    struct lw_blas blas;
    struct lw_factor left, right;
    struct lw_shape batch;
};

// Sets the routine, and checks the library, the dtypes, alpha and beta.
bool lw_product_check(struct lw_infer *infer, enum lw_blas_routine routine);

// Checks the shapes and states the result, once the node has set `left` and `right`.
void lw_product_infer(struct lw_infer *infer);

// All of the above, for a routine with a square a on one side of b.
void lw_product_infer_sided(struct lw_infer *infer, enum lw_blas_routine routine);

// Gives [batch, rows, columns].
struct lw_operand lw_product_build(struct lw_builder *builder, const struct lw_blas *blas);

// The node's result, if that is just what the routine gives.
struct lw_operand lw_product_lower(struct lw_builder *builder);

extern const char *const lw_blas_op_choices[];
extern const char *const lw_blas_side_choices[];
extern const char *const lw_blas_uplo_choices[];

// Rows for the tables of ports and parameters.
#define LW_BLAS_PORTS                                                                          \
    {.key = "library", .kind = LW_PORT_LIBRARY, .optional = true, .help = "The BLAS to use."}, \
        LW_RESULT_PORTS

#define LW_BLAS_NUMBER(name, value) \
    .key = #name, LW_FIELD(LW_PARAM_NUMBER, struct lw_product, blas.name), .preset = (value)
#define LW_BLAS_CHOICE(name, field, list, first)                                                \
    .key = (name), LW_FIELD(LW_PARAM_CHOICE, struct lw_product, blas.field), .choices = (list), \
    .preset = (first)

#define LW_BLAS_ALPHA LW_BLAS_NUMBER(alpha, "1"), .help = "Multiplies the product."
#define LW_BLAS_BETA \
    LW_BLAS_NUMBER(beta, "0"), .help = "Multiplies c, which is not read if this is 0."
#define LW_BLAS_SIDE                                            \
    LW_BLAS_CHOICE("side", side, lw_blas_side_choices, "left"), \
        .help = "The side of b on which a stands."
#define LW_BLAS_UPLO LW_BLAS_CHOICE("uplo", triangle, lw_blas_uplo_choices, "lower")
#define LW_BLAS_OP(name, field) LW_BLAS_CHOICE(name, field, lw_blas_op_choices, "n")

// What every descriptor has.
#define LW_BLAS_TYPE(config) \
    .config_size = sizeof(config), .site = LW_SITE_DEVICE, .gives_value = true
