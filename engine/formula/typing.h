// From the text of a formula to the expression that a map computes.
#pragma once

#include "base/array.h"
#include "formula/expr.h"
#include "formula/syntax.h"

struct lw_formula_input {
    const char *name;
    enum lw_dtype dtype;
};

// What a formula's names stand for.
struct lw_formula_scope {
    const struct lw_formula_input *inputs; // in the order of the map's
    size_t input_count;
    int rank;                        // of the result
    const struct lw_axis *last_axis; // its labels, or NULL
    bool in_loop;
};

struct lw_formula {
    const struct lw_expr *expr; // may be wider than `dtype`, so that it is rounded only once
    enum lw_dtype dtype;        // of the result, unless the graph asks for another
};

// False, with the first problem in `error`, if the text does not parse or type.
bool lw_formula_type(struct lw_arena *arena, const char *text, const struct lw_formula_scope *scope,
                     struct lw_formula *formula, struct lw_syntax_error *error);

// Whether a formula has its own meaning for this name.
bool lw_formula_reserves(const char *name);
