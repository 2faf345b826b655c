// Whether a row is the sums of those above it.
#include "nodes/data/formats/text/table.h"
#include "nodes/data/numbers.h"

enum {
    MANY_ROWS = 5,
    FEW_DIGITS = 3,
    ENOUGH_SIGNS = 2,
};

// As fractions of the data's size. The rows are rounded, and their sum may be too.
static const double EXACT = 1e-5, ROUNDED = 1e-3, NEAR = 1e-2;

// Of a value that is the sum. Zeros, steps, ramps and doublings add up by their nature.
static int count_signs(const struct lw_total *total, double value, int64_t rows)
{
    double size = fabs(value);
    double near = NEAR * total->peak;
    if (size <= near || fabs(size - total->peak) <= near || size == 2 * total->peak ||
        fabs(value - total->last - total->step) <= near)
        return 0;
    bool is_exact =
        fabs(value - total->sum) <= EXACT * size && lw_round_to_digits(value, FEW_DIGITS) != value;
    return 1 + (is_exact || (rows >= MANY_ROWS && size > 2 * total->peak));
}

// A column that may label the rows need not add up, and it is a sign if just this row lacks it.
void lw_table_add_up(struct lw_table *table)
{
    bool lacks_label = isnan(table->values[0]) && table->columns[0].gaps.count == 1;
    bool adds_up = true;
    int signs = lacks_label;
    for (size_t i = 0; i < table->width; i++) {
        struct lw_total *total = &table->columns[i].total;
        double value = table->values[i];
        if (!table->columns[i].is_wanted || isnan(value))
            continue;
        if (isfinite(total->sum) &&
            fabs(value - total->sum) <= ROUNDED * MAX(fabs(total->sum), total->peak))
            signs += count_signs(total, value, table->length) +
                     (lacks_label && table->length >= MANY_ROWS);
        else if (!table->columns[i].trend)
            adds_up = false;
        *total = (struct lw_total){total->sum + value, MAX(total->peak, fabs(value)), value,
                                   value - total->last};
    }
    if (adds_up)
        table->adding_row = table->length;
    if (adds_up && signs >= ENOUGH_SIGNS) {
        table->sums_row = table->length;
        table->sums_line = table->rows->place.line;
    }
}
