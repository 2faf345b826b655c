// The numbers that a plot is given. By then they are f32 or f64.
#pragma once

#include <math.h>

#include "plot/ruler.h"

struct lw_values {
    const void *numbers;
    bool are_doubles;
    int64_t stride; // 2 for one part of complex numbers
};

static inline double lw_value_at(struct lw_values values, int64_t index)
{
    index *= values.stride;
    return values.are_doubles ? ((const double *)values.numbers)[index]
                              : ((const float *)values.numbers)[index];
}

// Those that start so many numbers further on.
static inline struct lw_values lw_values_after(struct lw_values values, int64_t numbers)
{
    values.numbers = (const char *)values.numbers +
                     (size_t)numbers * (values.are_doubles ? sizeof(double) : sizeof(float));
    return values;
}

// In these two, NaN stands for no value and gives way to any other.
static inline void lw_keep_higher(double *high, double value)
{
    if (!(value <= *high) && !isnan(value))
        *high = value;
}

static inline void lw_keep_lower(double *low, double value)
{
    if (!(value >= *low) && !isnan(value))
        *low = value;
}

// Of a row's first `count` values.
static inline void lw_keep_highest_of_bins(double *highs, struct lw_values row,
                                           const struct lw_ruler *ruler, int64_t count)
{
    LW_EACH (bin, ruler->bins) {
        int64_t end = bin->end < count ? bin->end : count;
        for (int64_t i = bin->first; i < end; i++)
            lw_keep_higher(highs, lw_value_at(row, i));
        highs++;
    }
}

static inline void lw_set_to_nothing(double *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cells[i] = NAN;
}
