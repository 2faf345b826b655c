// The algebra of units. It never replaces a symbol by another, so the result is in the user's own.
#include "base/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/unit_text.h"

static const double ROUNDING = 1e-12;

// A difference of two temperatures converts without the scale's offset, and so has its own symbol.
static const struct {
    const char *scale, *difference;
} temperatures[] = {{"°C", "Δ°C"}, {"°F", "Δ°F"}};

static int power_of(const struct lw_symbols *symbols, const char *text)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (lw_symbol_is(symbols->items[i], text))
            return symbols->items[i].power;
    return 0;
}

// The power of a unit that is seconds and nothing else, or 0.
static int seconds_in(const struct lw_symbols *symbols)
{
    return symbols->count == 1 ? power_of(symbols, "s") : 0;
}

// Cancels hertz against seconds, so that a density times a rate is a power. The seconds within
// another unit stay, as in m^2/s^4/Hz.
static bool cancel_hertz(struct lw_symbols *symbols, int seconds)
{
    int hertz = power_of(symbols, "Hz");
    if (hertz == 0 || seconds == 0 || (hertz < 0) != (seconds < 0))
        return true;
    struct lw_symbols one = lw_symbols_parse("Hz*s");
    return lw_symbols_multiply(symbols, &one, abs(hertz) < abs(seconds) ? -hertz : -seconds);
}

static const char *times_power(struct lw_arena *arena, const char *a, const char *b, int power)
{
    if (!a || !b || lw_unit_is_level(a) || lw_unit_is_level(b))
        return NULL;
    struct lw_symbols result = lw_symbols_parse(a);
    struct lw_symbols other = lw_symbols_parse(b);
    int seconds = seconds_in(&result) + seconds_in(&other) * (power / LW_WHOLE_POWER);
    return lw_symbols_multiply(&result, &other, power) && cancel_hertz(&result, seconds)
               ? lw_symbols_text(arena, &result)
               : NULL;
}

const char *lw_unit_product(struct lw_arena *arena, const char *a, const char *b)
{
    if (a && b && (!*a || !*b))
        return *a ? a : b;
    return times_power(arena, a, b, LW_WHOLE_POWER);
}

const char *lw_unit_quotient(struct lw_arena *arena, const char *a, const char *b)
{
    return b && !*b ? a : times_power(arena, a, b, -LW_WHOLE_POWER);
}

const char *lw_unit_power(struct lw_arena *arena, const char *unit, double exponent)
{
    double parts = exponent * LW_WHOLE_POWER;
    bool is_simple = fabs(exponent) <= LW_WHOLE_POWER && fabs(parts - round(parts)) <= 1e-6;
    return is_simple ? times_power(arena, "", unit, (int)round(parts)) : NULL;
}

const char *lw_unit_reciprocal(struct lw_arena *arena, const char *unit)
{
    if (unit && (strcmp(unit, "s") == 0 || strcmp(unit, "Hz") == 0))
        return *unit == 's' ? "Hz" : "s";
    return lw_unit_power(arena, unit, -1);
}

bool lw_units_alike(const char *a, const char *b)
{
    struct lw_conversion conversion;
    return strcmp(a, b) == 0 ||
           (lw_unit_conversion(a, b, &conversion) && fabs(conversion.scale - 1) <= ROUNDING &&
            fabs(conversion.offset) <= ROUNDING &&
            conversion.from_decibels == conversion.to_decibels);
}

bool lw_unit_sum(const char *a, const char *b, bool subtracts, const char **sum)
{
    if (lw_unit_is_level(a) && lw_unit_is_level(b)) { // a product, whose reference is neither's
        *sum = "dB";
        return true;
    }
    *sum = a;
    for (size_t i = 0; i < LW_COUNT(temperatures); i++) {
        const char *scale = temperatures[i].scale;
        const char *difference = temperatures[i].difference;
        if (subtracts && lw_units_alike(a, scale) && lw_units_alike(b, scale))
            *sum = difference;
        if (strcmp(a, difference) == 0 && lw_units_alike(b, scale))
            *sum = b;
        if (*sum != a || (lw_units_alike(a, scale) && strcmp(b, difference) == 0))
            return true;
    }
    return lw_units_alike(a, b);
}

bool lw_unit_is_known(const char *unit)
{
    struct lw_symbols symbols = lw_symbols_parse(unit);
    for (size_t i = 0; i < symbols.count; i++)
        if (lw_symbol_is_known(symbols.items[i]))
            return true;
    return lw_unit_is_level(unit);
}

bool lw_unit_is_power(const char *unit)
{
    if (!unit || lw_unit_is_level(unit))
        return false;
    struct lw_conversion conversion;
    if (lw_unit_conversion(unit, "W", &conversion))
        return true;
    struct lw_symbols symbols = lw_symbols_parse(unit);
    const struct lw_symbol *first = symbols.items;
    if (symbols.count > 0 && first->power == LW_WHOLE_POWER && lw_symbol_is_known(*first))
        return first->text[first->length - 1] == 'W';
    return symbols.count > 0 && first->power == 2 * LW_WHOLE_POWER;
}

bool lw_unit_is_difference(const char *unit)
{
    for (size_t i = 0; i < LW_COUNT(temperatures); i++)
        if (strcmp(unit, temperatures[i].difference) == 0)
            return true;
    return false;
}

bool lw_unit_is_level(const char *unit)
{
    return unit && strncmp(unit, "dB", 2) == 0;
}

const char *lw_unit_level(struct lw_arena *arena, const char *unit)
{
    return unit && *unit ? lw_arena_format(arena, "dB re 1 %s", unit) : "dB";
}

const char *lw_unlike_units_fix(struct lw_arena *arena, const char *a, const char *b)
{
    struct lw_conversion conversion;
    return lw_unit_conversion(b, a, &conversion)
               ? lw_arena_format(arena,
                                 "convert it first, with a Convert that has 'value_unit: %s'", a)
               : "if this is meant, remove the unit first, with a Label that has 'value_unit: "
                 "none'";
}
