// Detects a row of totals, which holds the sums of the rows above it.
#include "io/formats/text/table.h"

enum {
    MANY_ROWS = 5,
    MOST_SUMMARY_ROWS = 4,
    ENOUGH_SIGNS = 2,
};

// As fractions of the data's size. The rows are rounded, and their sum may be too.
static const double ROUNDED = 1e-3, NEAR = 1e-2;

static bool adds_up(const struct lw_total *total, double value)
{
    return isfinite(total->sum) &&
           fabs(value - total->sum) <= ROUNDED * MAX(fabs(total->sum), total->peak);
}

static bool agrees_beyond(const struct lw_total *total, double value, int digits)
{
    return fabs(value - total->sum) <= fabs(value) * pow(10, -digits - 2) &&
           lw_round_to_digits(value, digits) != value;
}

// Counts the evidence that a value is a sum, and not just by chance. Zeros, steps, ramps and
// doublings add up by their nature.
static int count_signs(const struct lw_total *total, double value)
{
    double size = fabs(value);
    double near = NEAR * total->peak;
    if (size <= near || fabs(size - total->peak) <= near || size == 2 * total->peak ||
        fabs(value - total->last - total->step) <= near)
        return 0;
    return 1 + agrees_beyond(total, value, 3) + agrees_beyond(total, value, 6) +
           (total->terms >= MANY_ROWS && size > 2 * total->peak);
}

// A time or an index need not add up. It is evidence for a total if only this row lacks one, and
// against if it just goes on.
void lw_table_add_up(struct lw_table *table)
{
    bool has_many_rows = table->length >= MANY_ROWS;
    bool lacks_label = isnan(table->values[0]) && table->columns[0].gaps.count == 1;
    bool all_add_up = true;
    bool goes_on = false;
    int signs = lacks_label;
    for (size_t i = 0; i < table->width; i++) {
        const struct lw_column *column = &table->columns[i];
        struct lw_total *total = &table->columns[i].total;
        double value = table->values[i];
        if (!column->is_wanted || isnan(value))
            continue;
        bool is_sum = adds_up(total, value);
        int own = is_sum ? count_signs(total, value) : 0;
        signs += MAX(own, is_sum && lacks_label && has_many_rows);
        all_add_up &= is_sum || column->trend;
        goes_on |= column->trend && own == 0 && value > total->last;
        *total = (struct lw_total){total->sum + value, MAX(total->peak, fabs(value)), value,
                                   value - total->last, total->terms + (value != 0)};
    }
    if (all_add_up)
        table->adding_row = table->length;
    if (all_add_up && signs - goes_on >= ENOUGH_SIGNS) {
        table->sums_row = table->length;
        table->sums_line = table->rows->place.line;
    }
}

bool lw_table_may_end_at(const struct lw_table *table, int64_t row)
{
    return row > 0 && table->length - row <= (row >= MANY_ROWS ? MOST_SUMMARY_ROWS : 1);
}
