// A map's expression as kernel source.
#pragma once

#include "codegen/source.h"

// The terms of a map's expression, and which inputs and indices it uses at each element.
struct lw_needs {
    lw_terms terms;
    bool read[LW_MAX_INPUTS], gathered[LW_MAX_INPUTS];
    bool index[LW_MAX_RANK];
    bool iteration, end;
};

struct lw_needs lw_needs_of(struct lw_arena *arena, const struct lw_expr *expr);

// Defines the function `element`, which gives the expression's value. Its parameters are the
// iteration and then, where they are needed: for each input its value and its address, and for
// each axis the index.
void lw_source_add_element(struct lw_strbuf *source, const struct lw_op *map,
                           const struct lw_needs *needs);

// The part of a term that is computed once, and then kept in registers for many calls.
enum lw_holding {
    LW_HOLD_NOTHING,
    LW_HOLD_VALUE,
    LW_HOLD_OFFSET, // of the element that a gather reads
};

// As lw_source_add_element in two steps, for a source with several expressions: first the functions
// that any of them calls, and then each expression under a name of its own.
//
// `holdings` is NULL, or has one for each term. The function then takes two more parameters: a
// pointer to a NAME_held, and whether the call fills that or uses it.
void lw_source_add_called(struct lw_strbuf *source, const struct lw_needs *needs, size_t count);
void lw_source_add_expression(struct lw_strbuf *source, const char *name, const struct lw_op *map,
                              const struct lw_needs *needs, const enum lw_holding *holdings);
