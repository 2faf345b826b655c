#include "io/formats/text/titles.h"

#include "base/unit.h"
#include "base/utf8.h"

enum {
    EXCERPT_BYTES = 60,
    LONGEST_SYMBOL = 15,
    SERIAL_DIGITS = 4,
};

static const char *const meanings[] = {
    [LW_REMARK] = "comment|comments|note|notes|remark|remarks|label|event|events|marker|annotation",
    [LW_COUNTER] = "#|no|no.|nr|nr.|number|index|scan|sample|record",
    [LW_COORDINATE] = "x|x_value",
    [LW_FREQUENCY] = "frequency|freq",
    [LW_DURATION] = "t",
    [LW_TIME] = ("time|times|x-axis|second|seconds|timestamp|time stamp|time_stamp|zeit|uhrzeit|"
                 "temps|tiempo|elapsed|elapsed time|elapsed_time|relative time"),
    [LW_DATE] = "date|datum|datetime|date time|date_time|date/time|date&time",
};

static const struct {
    double seconds;
    const char *spellings;
} times[] = {
    {1, "s|sec|secs|second|seconds"},
    {1e-3, "ms|msec|millisecond|milliseconds|millis"},
    {1e-6, "us|usec|\u00b5s|\u03bcs|\u00b5sec|microsecond|microseconds|micros"},
    {1e-9, "ns|nsec|nanosecond|nanoseconds"},
    {1e-12, "ps|picoseconds"},
    {1e-15, "fs|femtoseconds"},
    {60, "min|mins|minute|minutes"},
    {3600, "h|hr|hrs|hour|hours"},
    {86400, "day|days"},
};

// The common units take a prefix. Any text that starts with one of the signs is a unit too.
static const char COMMON_UNITS[] =
    "V|Volt|Volts|VDC|VAC|V DC|V AC|A|Amp|Amps|Ampere|W|Watt|Ohm|Ω|g|N|Pa|bar|psi|K|degC|degF|deg|"
    "rad|m|m/s|m/s^2|dB|dBm|dBV|rpm|%|a.u.|-|Hz|counts|Sequence";
static const char OTHER_UNITS[] =
    "count|LSB|ADU|px|pixel|pixels|au|arb.|arb. units|mol|mM|lx|lux|cps|ppb|%RH|mS|uS|G|Gauss|"
    "Tesla|Celsius|cm-1|m/s2|mmHg|lb|lbs|mph|bpm|dps|sccm|VA|kWh";
static const char *const unit_signs[] = {"°", "\u00b5", "\u03bc", LW_REPLACEMENT_CHARACTER};

const char *lw_cell_text(struct lw_arena *arena, struct lw_cell cell)
{
    return lw_utf8_text(arena, cell.text, cell.length);
}

const char *lw_cell_excerpt(struct lw_arena *arena, struct lw_cell cell)
{
    const char *text = lw_utf8_text(arena, cell.text, MIN(cell.length, 2 * (size_t)EXCERPT_BYTES));
    size_t shown = 0;
    while (text[shown] && shown < EXCERPT_BYTES)
        shown += lw_utf8_length(text + shown);
    return text[shown] ? lw_arena_format(arena, "%.*s...", (int)shown, text) : text;
}

double lw_unit_seconds(struct lw_cell unit)
{
    for (size_t i = 0; unit.length && i < LW_COUNT(times); i++)
        if (lw_cell_is(unit, times[i].spellings))
            return times[i].seconds;
    return 0;
}

// Here the letter case of the prefix matters.
double lw_unit_hertz(struct lw_cell unit)
{
    static const char prefixes[] = "mkKMGT", spellings[] = "Hz|S/s|Sa/s|sps|samples/s";
    static const double factors[] = {1e-3, 1e3, 1e3, 1e6, 1e9, 1e12};
    const char *prefix = unit.length ? memchr(prefixes, unit.text[0], LW_COUNT(factors)) : NULL;
    return prefix && lw_cell_is((struct lw_cell){unit.text + 1, unit.length - 1}, spellings)
               ? factors[prefix - prefixes]
               : lw_cell_is(unit, spellings);
}

struct lw_axis_scale lw_unit_scale(struct lw_arena *arena, struct lw_cell unit)
{
    if (lw_unit_seconds(unit) != 0)
        return (struct lw_axis_scale){lw_unit_seconds(unit), 0, "s"};
    return lw_unit_hertz(unit) != 0 ? (struct lw_axis_scale){lw_unit_hertz(unit), 0, "Hz"}
                                    : (struct lw_axis_scale){1, 0, lw_cell_text(arena, unit)};
}

static bool has_unit_sign(struct lw_cell cell)
{
    for (const char *const *sign = unit_signs; sign < unit_signs + LW_COUNT(unit_signs); sign++)
        if (cell.length >= strlen(*sign) && memcmp(cell.text, *sign, strlen(*sign)) == 0)
            return true;
    return false;
}

bool lw_is_common_unit(struct lw_cell cell)
{
    return lw_unit_seconds(cell) != 0 || lw_cell_is(cell, COMMON_UNITS) ||
           (cell.length <= sizeof "µm" && has_unit_sign(cell)) ||
           (cell.length && strchr("numkM", cell.text[0]) &&
            lw_cell_is((struct lw_cell){cell.text + 1, cell.length - 1}, COMMON_UNITS));
}

bool lw_is_unit_symbol(struct lw_cell cell)
{
    char text[LONGEST_SYMBOL + 1] = "";
    lw_cell_copy(cell, text, sizeof text);
    if (strchr("-/:.", *text) || strpbrk(text, "\t,;|"))
        return false;
    return lw_is_common_unit(cell) || (text[1] && !strchr(text, ' ') && lw_is_surely_unit(text));
}

bool lw_is_surely_unit(const char *text)
{
    struct lw_cell cell = lw_cell_of(text);
    return lw_may_be_unit(text) &&
           (lw_is_common_unit(cell) || lw_cell_is(cell, OTHER_UNITS) || has_unit_sign(cell) ||
            strchr(text, '^') || lw_unit_is_known(text));
}

bool lw_may_be_unit(const char *text)
{
    size_t digits = 0;
    for (const char *at = text; *at; at++)
        digits += lw_is_digit(*at);
    bool is_serial = digits >= SERIAL_DIGITS || (digits > 1 && !text[digits]) ||
                     (digits && (strstr(text, "SN") || strstr(text, "S/N")));
    return !strpbrk(text, ":#") && (!is_serial || strchr(text, '^'));
}

bool lw_title_needs_guard(const char *title)
{
    char first = title[strspn(title, "' \t\r\n")];
    return first && strchr("=+-@", first);
}

const char *lw_title_unguarded(const char *title)
{
    return title + (*title == '\'' && lw_title_needs_guard(title));
}

static struct lw_title title_of(struct lw_cell whole, const char *cut, struct lw_cell unit)
{
    struct lw_cell name = lw_cell_trimmed(lw_cell_between(whole.text, cut));
    struct lw_title title = {name, lw_cell_trimmed(unit), name};
    if (name.length > 3 && memcmp(name.text + name.length - 3, " in", 3) == 0)
        title.quantity = lw_cell_trimmed((struct lw_cell){name.text, name.length - 3});
    return title;
}

// The bracket that the title's last character closes, or NULL.
static const char *find_opening(struct lw_cell title)
{
    int closing = title.length ? title.text[title.length - 1] : 0;
    int64_t depth = 0;
    for (size_t i = title.length; (closing == ')' || closing == ']') && i-- > 0;) {
        depth += (title.text[i] == closing) - (title.text[i] == (closing == ')' ? '(' : '['));
        if (depth == 0)
            return title.text + i;
    }
    return NULL;
}

// What follows the last of these characters, or else all.
static struct lw_cell last_word(struct lw_cell title, const char *partings)
{
    const char *word = title.text + title.length;
    while (word > title.text && !strchr(partings, word[-1]))
        word--;
    return lw_cell_between(word, title.text + title.length);
}

struct lw_title lw_title_split(struct lw_cell title)
{
    title = lw_cell_trimmed(title);
    struct lw_title whole = {title, lw_cell_of(""), title};
    const char *open = find_opening(title);
    if (open) { // SPICE's V(out) and I(R1) name a place in a circuit
        struct lw_cell inner = lw_cell_between(open + 1, title.text + title.length - 1);
        bool is_probe = open == title.text + 1 && *open == '(' && strchr("VI", *title.text);
        return is_probe && !lw_is_common_unit(inner) ? whole : title_of(title, open, inner);
    }

    struct lw_cell unit = last_word(title, ", ");
    struct lw_cell before = lw_cell_trimmed(lw_cell_between(title.text, unit.text));
    struct lw_cell link = last_word(before, " ");
    if (before.length > 1 && before.text[before.length - 1] == ',' && lw_is_unit_symbol(unit))
        return title_of(title, before.text + before.length - 1, unit);
    if (lw_cell_is(link, "in") && lw_is_unit_symbol(unit))
        return title_of(title, link.text, unit);

    // Neither "speed m/s" nor "x_min" is a time.
    unit = last_word(title, "_/ ");
    if (unit.text == title.text || lw_unit_seconds(unit) == 0)
        return whole;
    struct lw_title parts = title_of(title, unit.text - 1, unit);
    struct lw_title bare = {parts.quantity, .unit = whole.unit};
    return lw_title_meaning(bare) >= LW_DURATION ? parts : whole;
}

// Where a remark in brackets, the name of a plot or a zone starts, with its space; or NULL.
static const char *find_suffix(struct lw_arena *arena, const char *title, struct lw_title parts)
{
    const char *open = find_opening(lw_cell_trimmed(lw_cell_of(title)));
    const char *dash = strstr(title, " - ");
    if (parts.unit.length && lw_is_surely_unit(lw_cell_text(arena, parts.unit)))
        return NULL;
    if (dash && (!open || dash < open))
        return dash;
    return open && open > title ? open - (open[-1] == ' ') : strstr(title, ", GMT");
}

struct lw_title lw_title_parse(struct lw_arena *arena, const char *title)
{
    struct lw_title whole = lw_title_split(lw_cell_of(title));
    const char *suffix = find_suffix(arena, title, whole);
    if (!suffix)
        return whole;
    struct lw_title head = lw_title_split(lw_cell_between(title, suffix));
    bool has_unit = head.unit.length && lw_is_surely_unit(lw_cell_text(arena, head.unit));
    if (!has_unit && (whole.unit.length || lw_title_meaning(head) < LW_COORDINATE))
        return whole;
    head.name = lw_cell_of(lw_arena_format(arena, "%s%s", lw_cell_text(arena, head.name), suffix));
    return head;
}

// Alone, mS is more likely a conductance and H an inductance.
static bool is_surely_time(struct lw_cell unit)
{
    return lw_unit_seconds(unit) != 0 &&
           (unit.length > 3 || !strchr("SH", unit.text[unit.length - 1]));
}

enum lw_meaning lw_title_meaning(struct lw_title title)
{
    enum lw_meaning meaning = LW_MEASURED;
    for (size_t i = LW_REMARK; i < LW_COUNT(meanings); i++)
        meaning = lw_cell_is(title.quantity, meanings[i]) ? (enum lw_meaning)i : meaning;
    if (meaning == LW_DURATION && title.unit.length && lw_unit_seconds(title.unit) == 0)
        return LW_MEASURED; // a temperature
    bool is_only_unit = !title.unit.length && is_surely_time(title.quantity) &&
                        lw_unit_seconds(title.quantity) <= 1;
    return is_only_unit || is_surely_time(title.unit) ? MAX(meaning, LW_DURATION) : meaning;
}
