// From the text of a formula to the expression that a map computes.
#pragma once

#include "base/array.h"
#include "formula/expr.h"
#include "formula/syntax.h"

struct lw_formula_input {
    const char *name;
    enum lw_dtype dtype, narrow; // see struct lw_array
    bool is_power;
    const void *recording; // the same for inputs that were measured together; may be NULL
};

// What a formula's names stand for.
struct lw_formula_scope {
    const struct lw_formula_input *inputs; // in the order of the map's
    size_t input_count;
    struct lw_shape shape; // of the result
    bool in_loop;

    // The coordinates of the result's last axis; NULL and 0 if it has none.
    const struct lw_expr *coord;
    const char *coord_unit;
    double rate;
};

// Which of the scope's names a formula uses.
struct lw_formula_uses {
    bool coord, rate, iteration;
    unsigned indices; // a bit for each axis
};

struct lw_formula {
    const struct lw_syntax *syntax;
    const struct lw_expr *expr;  // may be wider than `dtype`, so that it is rounded only once
    enum lw_dtype dtype, narrow; // of the result, unless the graph asks for another
    struct lw_formula_uses uses;
};

// False, with the first problem in `error`, if the text does not parse or type.
bool lw_formula_type(struct lw_arena *arena, const char *text, const struct lw_formula_scope *scope,
                     struct lw_formula *formula, struct lw_syntax_error *error);

// The number of the input with this name, or -1.
int lw_formula_input(const struct lw_formula_scope *scope, const char *name);

// Whether the name is forbidden for an input. An input may hide any other built-in name.
bool lw_formula_reserves(const char *name);

// What a typed formula does to its inputs' units, power and phase.

// The unit of the result, where each input has the one in `units`; NULL if it is unknown. False,
// with the problem in `error` and a fix, if it adds or compares unlike units.
bool lw_formula_unit(struct lw_arena *arena, const struct lw_syntax *syntax,
                     const struct lw_formula_scope *scope, const char *const *units,
                     const char **unit, struct lw_syntax_error *error, const char **fix);

// Whether the result is the square of an amplitude.
bool lw_formula_is_power(const struct lw_syntax *syntax, const struct lw_formula_scope *scope);

bool lw_formula_is_complex(const struct lw_syntax *syntax, const struct lw_formula_scope *scope);

// Whether a shift in the phase of the `carriers` shifts the result's phase equally. Only then does
// a spectrum keep its signal's times, or a signal its centre frequency. Both masks have a bit for
// each input. Unless `mixers` is NULL, the answer is false if there is a complex factor that
// depends on those inputs, on `coord` or on an index.
bool lw_formula_keeps_phase(const struct lw_syntax *syntax, const struct lw_formula_scope *scope,
                            uint32_t carriers, const uint32_t *mixers);
