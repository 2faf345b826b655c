// What a typed formula does to its inputs' units, power and phase.
#pragma once

#include "formula/typing.h"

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
