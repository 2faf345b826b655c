// A unit taken apart into its symbols, and put together again. For the unit module only.
#pragma once

#include "base/unit.h"

enum {
    LW_MOST_SYMBOLS = 12,

    // A power is counted in 720ths, so that halves, thirds and fifths are whole numbers.
    LW_WHOLE_POWER = 720
};

struct lw_symbol {
    const char *text; // not terminated
    size_t length;
    int power;
};

struct lw_symbols {
    struct lw_symbol items[LW_MOST_SYMBOLS];
    size_t count;
};

bool lw_symbol_is(struct lw_symbol symbol, const char *text);

// Text that is no product of symbols, such as "deg F" or "10 mV", is one symbol.
struct lw_symbols lw_symbols_parse(const char *unit);

// Multiplies by `other` to a power, in 720ths. False if the result cannot be held.
bool lw_symbols_multiply(struct lw_symbols *symbols, const struct lw_symbols *other, int power);

const char *lw_symbols_text(struct lw_arena *arena, const struct lw_symbols *symbols);

// Whether the table of conversions has the symbol.
bool lw_symbol_is_known(struct lw_symbol symbol);
