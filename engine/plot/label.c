// Finds the unit that a user's label states, and compares it with the data's.
#include <string.h>

#include "base/unit.h"
#include "plot/axes.h"

// What the brackets at the end hold, or NULL.
static const char *in_last_brackets(struct lw_arena *arena, const char *label)
{
    size_t end = strlen(label);
    if (end == 0 || !strchr(")]", label[end - 1]))
        return NULL;
    int depth = 0;
    for (size_t i = end; i-- > 0;) {
        depth += (label[i] == ')' || label[i] == ']') - (label[i] == '(' || label[i] == '[');
        if (depth == 0)
            return lw_arena_string(arena, label + i + 1, end - i - 2);
    }
    return NULL;
}

static const char *after_last(const char *label, const char *separator)
{
    const char *rest = NULL;
    for (const char *found = label; (found = strstr(found, separator)); found++)
        rest = found + strlen(separator);
    return rest;
}

// "dB" and "dB/Hz" leave out a reference that the data has, and "dBm" may add one that it lacks.
static bool is_same_level(const char *text, const char *unit)
{
    if (!lw_unit_is_level(text) || !lw_unit_is_level(unit))
        return false;
    const char *per = strchr(unit, '/');
    return strcmp(text, "dB") == 0 || strcmp(unit, "dB") == 0 ||
           (per && strcmp(text + strlen("dB"), per) == 0);
}

// Ticks can be renumbered by a factor and a shift, but not from or to decibels.
static bool can_state(const char *text, const char *unit, struct lw_stated_unit *stated)
{
    struct lw_conversion to;
    if (!text || !*text || !unit)
        return false;
    if (strcmp(text, unit) == 0 || is_same_level(text, unit))
        to = (struct lw_conversion){.scale = 1};
    else if (!lw_unit_conversion(unit, text, &to) || to.from_decibels != to.to_decibels)
        return false;
    if (to.to_decibels != 0)
        to = (struct lw_conversion){.scale = 1, .offset = to.to_decibels * log10(to.scale)};
    if (lw_unit_is_difference(text) || lw_unit_is_difference(unit))
        to.offset = 0;
    *stated = (struct lw_stated_unit){text, false, -to.offset / to.scale, 1.0L / to.scale};
    return isnormal(to.scale) && isfinite(to.offset);
}

// A single letter after words is more often a name, as in "Channel A" and "Change in T".
static const char *unless_letter(const char *text)
{
    return text && strlen(text) > 1 ? text : NULL;
}

struct lw_stated_unit lw_stated_unit_of(struct lw_arena *arena, const struct lw_quantity *quantity)
{
    struct lw_stated_unit stated = {.factor = 1};
    const char *label = quantity->label;
    if (!label)
        return stated;
    const char *unit = quantity->unit;
    const char *sure[] = {in_last_brackets(arena, label), unless_letter(after_last(label, " in ")),
                          after_last(label, " / ")};
    const char *likely[] = {after_last(label, " in "), unless_letter(after_last(label, " ")),
                            after_last(label, "/")};
    struct lw_stated_unit found;
    if (can_state(label, unit, &found))
        return found;
    for (size_t i = 0; i < LW_COUNT(sure); i++) {
        if (can_state(sure[i], unit, &found))
            return found;
        if (sure[i] && (unit || quantity->is_count) && lw_unit_is_known(sure[i]))
            return (struct lw_stated_unit){sure[i], true, 0, 1};
    }
    for (size_t i = 0; i < LW_COUNT(likely); i++)
        if (can_state(likely[i], unit, &found))
            return found;
    return stated;
}
