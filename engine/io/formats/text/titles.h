// What the cells above a column say: its name, its unit, and whether it is the axis.
#pragma once

#include "base/arena.h"
#include "io/formats/text/cell.h"

// A copy in valid UTF-8, with U+FFFD for each byte that is not, and for control characters.
const char *lw_cell_text(struct lw_arena *arena, struct lw_cell cell);

// As lw_cell_text, but short enough for a message.
const char *lw_cell_excerpt(struct lw_arena *arena, struct lw_cell cell);

struct lw_title {
    struct lw_cell quantity, unit; // either may be empty
    struct lw_cell name;           // all but the unit: "Flow in" for the quantity "Flow"
};

// Takes apart "Time (ms)", "U [V]" and "(V)"; for known units also "U in V" and "U, V"; and for
// those of time "t/ms" and "t_ms".
struct lw_title lw_title_split(struct lw_cell title);

// Also splits a title that goes on after its unit: "U (V) - Plot 0" or "T, °C (S/N: 2743)".
struct lw_title lw_title_parse(struct lw_arena *arena, const char *title);

// The seconds in a unit of time, and the hertz in one of frequency. 0 for any other.
double lw_unit_seconds(struct lw_cell unit);
double lw_unit_hertz(struct lw_cell unit);

// A value stands for the coordinate offset + factor * value.
struct lw_axis_scale {
    double factor, offset;
    const char *unit;
};

// Any unit of time becomes seconds, and any of frequency hertz. Others stay as they are.
struct lw_axis_scale lw_unit_scale(struct lw_arena *arena, struct lw_cell unit);

// Tests for a unit, the strictest first. They are for a cell among names; for text after a number
// or a comma; for text in brackets, which may also be a remark; and for a place where a unit is
// expected, but a serial number may stand.
bool lw_is_common_unit(struct lw_cell cell);
bool lw_is_unit_symbol(struct lw_cell cell);
bool lw_is_surely_unit(const char *text);
bool lw_may_be_unit(const char *text);

// A spreadsheet would run a cell that starts like a formula, so Write puts a ' before it. A name
// that already looks guarded gets another, so that reading can always remove one.
bool lw_title_needs_guard(const char *title);
const char *lw_title_unguarded(const char *title);

// What a column holds, by its title. Those from LW_COORDINATE on can be the axis.
enum lw_meaning {
    LW_MEASURED,
    LW_REMARK,
    LW_COUNTER,
    LW_COORDINATE, // this and the next two are the axis if first and monotonic
    LW_FREQUENCY,
    LW_DURATION, // t, or "delay (ms)"
    LW_TIME,
    LW_DATE,
};

enum lw_meaning lw_title_meaning(struct lw_title title);
