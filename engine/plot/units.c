#include "plot/axes.h"

#include <string.h>

#include "base/unit.h"
#include "plot/scene.h"

enum {
    MINUTE = 60,
    HOUR = 3600,
};

// If the span is under this fraction of the values, the ticks would need too many digits.
static const long double least_plain_span = 1e-4L;

// One decade, less an allowance for rounding.
static const long double least_decades = 1 - 1e-9L;

struct multiple {
    long double factor;
    const char *unit; // "kHz", "10⁻⁶ counts" or ""
};

const char *lw_power_of_ten(struct lw_arena *arena, int exponent)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    struct lw_phrase power = {"10"};
    for (const char *digit = lw_arena_format(arena, "%d", exponent); *digit; digit++)
        lw_phrase_add(&power, "%s", *digit == '-' ? "⁻" : raised[*digit - '0']);
    return lw_arena_format(arena, "%s", power.text);
}

// Only these prefixes are removed, since a unit such as pH or Gs merely looks as if it had one.
static const char *without_prefix(const char *unit)
{
    static const char *const prefixes[] = {"n", "u", "µ", "μ", "m", "k", "M"};
    for (size_t i = 0; i < LW_COUNT(prefixes); i++)
        if (strncmp(unit, prefixes[i], strlen(prefixes[i])) == 0)
            return unit + strlen(prefixes[i]);
    return unit;
}

static bool is_multiple(const char *text, const char *unit, long double factor)
{
    struct lw_conversion to;
    return lw_unit_conversion(text, unit, &to) && to.from_decibels == 0 && to.to_decibels == 0 &&
           to.offset == 0 && fabsl(to.scale / factor - 1) < 1e-9L;
}

// The unit with the prefix that makes it `factor` times as large, or NULL. A prefix belongs to the
// first symbol and is raised with it, so a millionth of V^2/Hz is mV^2/Hz.
static const char *prefixed(struct lw_arena *arena, const char *unit, long double factor)
{
    static const char *const prefixes[] = {"f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
    const char *stems[] = {unit, without_prefix(unit)};
    for (size_t stem = 0; stem < LW_COUNT(stems) && *unit; stem++)
        for (size_t i = 0; i < LW_COUNT(prefixes); i++) {
            const char *text = lw_arena_format(arena, "%s%s", prefixes[i], stems[stem]);
            if (is_multiple(text, unit, factor))
                return text;
            if (!*prefixes[i] && strcmp(stems[stem], "s") == 0) // nobody counts kiloseconds
                break;
        }
    return NULL;
}

// For numbers up to `largest`. An axis that ends just past 1 kHz is still best read in Hz.
static struct multiple multiple_for(struct lw_arena *arena, const char *unit, long double largest)
{
    int exponent = 3 * (int)floorl(log10l(largest / 2) / 3);
    if (lw_units_alike(unit, "s") && largest >= 10 * MINUTE && largest < 1e4 * HOUR)
        return largest < 3 * HOUR ? (struct multiple){MINUTE, "min"} : (struct multiple){HOUR, "h"};
    bool is_near_one = largest >= 0.5 && largest < 2;
    const char *text =
        is_near_one || exponent == 0 ? NULL : prefixed(arena, unit, powl(10, exponent));
    if (text)
        return (struct multiple){powl(10, exponent), text};
    if (largest >= 1e-2 && largest < 2e5)
        return (struct multiple){1, unit};
    return (struct multiple){powl(10, exponent),
                             lw_arena_format(arena, "×%s%s%s", lw_power_of_ten(arena, exponent),
                                             *unit ? " " : "", unit)};
}

// The roundest number near a narrow range, and in `digits` how many it has. 0 for a wide range.
static long double offset_for(long double low, long double high, int *digits)
{
    long double largest = fmaxl(fabsl(low), fabsl(high));
    if (high - low >= least_plain_span * largest)
        return 0;
    long double grain = ceill(log10l(high - low));
    *digits = (int)(floorl(log10l(largest)) - grain) + 1;
    return roundl((low + high) / 2 / powl(10, grain)) * powl(10, grain);
}

static const char *less_offset(struct lw_arena *arena, const char *name, const char *unit,
                               long double offset, int digits)
{
    struct multiple multiple = multiple_for(arena, unit, fabsl(offset));
    if (lw_units_alike(unit, "s") || !prefixed(arena, unit, multiple.factor))
        multiple = (struct multiple){1, unit};
    int whole_digits = (int)log10l(fabsl(offset) / multiple.factor) + 1;
    return lw_arena_format(arena, "%s %s %.*Lg%s%s", *name ? name : "Value", offset < 0 ? "+" : "−",
                           whole_digits > digits && whole_digits < 16 ? whole_digits : digits,
                           fabsl(offset) / multiple.factor, *multiple.unit ? " " : "",
                           multiple.unit);
}

struct lw_tick_format lw_tick_format_of(struct lw_arena *arena, const struct lw_quantity *quantity,
                                        const struct lw_scale *scale)
{
    const char *name = quantity->label ? quantity->label : quantity->name ? quantity->name : "";
    struct lw_stated_unit stated = lw_stated_unit_of(arena, quantity);
    bool adds_unit = quantity->unit && (!stated.text || stated.is_false);
    struct multiple multiple = {1, adds_unit ? quantity->unit : ""};
    if (quantity->reference)
        name = lw_arena_format(arena, "%s − %s", *name ? name : "Value", quantity->reference);
    bool by_decades = scale->log && scale->span >= least_decades && stated.zero == 0;
    long double offset = 0;
    if (!by_decades && !quantity->names) {
        int digits = 0;
        long double low = (scale->low - stated.zero) / stated.factor;
        long double high = (scale->high - stated.zero) / stated.factor;
        offset = offset_for(low, high, &digits);
        if (offset != 0)
            name = less_offset(arena, name, multiple.unit, offset, digits);
        multiple =
            multiple_for(arena, multiple.unit, fmaxl(fabsl(low - offset), fabsl(high - offset)));
    }
    if (*multiple.unit)
        name = *name ? lw_arena_format(arena, "%s (%s)", name, multiple.unit) : multiple.unit;
    return (struct lw_tick_format){stated.zero + offset * stated.factor,
                                   multiple.factor * stated.factor, name, by_decades};
}

// The name is shortened first, since the numbers cannot be read without the unit.
const char *lw_name_with_unit(struct lw_arena *arena, const char *name, const char *unit,
                              double size, double width)
{
    name = lw_typeset_clean(arena, name);
    if (!unit || !*unit)
        return lw_typeset_abridge(arena, name, size, width);
    unit = lw_typeset_abridge(arena, lw_typeset_clean(arena, unit), size, width);
    width = fmax(width - lw_typeset_width(unit, size) - size, width / 2);
    return lw_arena_format(arena, "%s (%s)", lw_typeset_abridge(arena, name, size, width), unit);
}
