// The tags of the headers of an LVM file's segments.
#include <stdlib.h>

#include "io/formats/text/lvm.h"

size_t lw_lvm_decimals(struct lw_cell cell)
{
    size_t count = 0;
    bool has_mark = false;
    for (size_t i = 0; i < cell.length && (!has_mark || lw_is_digit(cell.text[i])); i++) {
        count += has_mark;
        has_mark |= cell.text[i] == '.' || cell.text[i] == ',';
    }
    return count;
}

// What the number's last digit stands for.
static double last_place(struct lw_cell cell)
{
    char text[64];
    const char *exponent = strpbrk(lw_cell_copy(cell, text, sizeof text), "eE");
    return pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - (double)lw_lvm_decimals(cell));
}

static bool take_moment(struct lw_cell cell, bool is_date, struct lw_calendar *calendar,
                        struct lw_lvm_stamp *stamp)
{
    struct lw_moment moment;
    bool is_read = lw_cell_read_moment(cell, calendar, &moment) && moment.is_dated == is_date;
    if (is_date) {
        stamp->date = is_read ? moment.nanoseconds : 0;
    } else if (is_read) {
        stamp->time = moment.nanoseconds;
        stamp->tick = last_place(cell);
    }
    return is_read;
}

// A spreadsheet drops the zeros at the end of Delta_X's six decimals.
static void take_number(struct lw_cell tag, struct lw_cell cell, struct lw_lvm_tags *stated)
{
    double value = lw_cell_read(cell, memchr(cell.text, ',', cell.length) ? ',' : '.').value;
    if (lw_cell_is(tag, "Samples") && value > 0) {
        stated->samples += stated->latest_samples = value;
    } else if (lw_cell_is(tag, "X0") && isfinite(value)) {
        stated->stamp.x0 = value;
    } else if (lw_cell_is(tag, "Delta_X") && value >= 0 && isfinite(value)) {
        stated->stamp.delta = value;
        stated->stamp.rounding = MIN(last_place(cell), pow(10, -LW_LVM_DECIMALS)) / 2;
    }
}

void lw_lvm_take_tag(const struct lw_table *table, size_t index, struct lw_calendar *calendar,
                     struct lw_lvm_tags *stated)
{
    struct lw_cell tag = table->rows->cells[0];
    struct lw_cell cell = table->rows->cells[index];
    bool is_first = table->length == 0;
    if (lw_cell_is(tag, "Y_Unit_Label") && is_first)
        stated->unit = lw_cell_text(table->arena, cell);
    else if (!is_first && index >= table->width)
        return;
    else if (lw_cell_is(tag, "Y_Unit_Label"))
        lw_table_take_unit(table, index, cell);
    else if (lw_cell_is(tag, "X_Unit_Label") && is_first)
        stated->x_unit = lw_arena_string(table->arena, cell.text, cell.length);
    else if (lw_cell_is(tag, "X_Dimension") && is_first)
        stated->is_frequency = lw_cell_is(cell, "Frequency");
    else if ((lw_cell_is(tag, "X_Unit_Label") &&
              !(stated->x_unit && lw_cell_equals(cell, lw_cell_of(stated->x_unit)))) ||
             (lw_cell_is(tag, "X_Dimension") &&
              stated->is_frequency != lw_cell_is(cell, "Frequency")))
        lw_table_tally(table, &table->columns[index].unconvertible, cell);
    else if (!lw_cell_is(tag, "Date|Time"))
        take_number(tag, cell, stated);
    else if (!take_moment(cell, lw_cell_is(tag, "Date"), calendar, &stated->stamp))
        lw_table_tally(table, &stated->unread, cell);
}

struct lw_axis_scale lw_lvm_scale(struct lw_arena *arena, const struct lw_lvm_tags *stated)
{
    struct lw_title title = lw_title_split(lw_cell_of(stated->x_unit ? stated->x_unit : "Time"));
    struct lw_cell unit = title.unit.length ? title.unit : title.quantity;
    return lw_cell_is(unit, "Time|Frequency")
               ? (struct lw_axis_scale){1, 0, stated->is_frequency ? "Hz" : "s"}
               : lw_unit_scale(arena, unit);
}
