// Datasets whose numbers are not yet their values: by the CF conventions of netCDF, NeXus's and
// NWB's.
#pragma once

#include "io/formats/hdf5/layout.h"
#include "io/formats/tiles.h"

// A value is number * scale * (its channel's factor) + offset, or NaN.
struct lw_hdf5_packing {
    enum lw_dtype dtype; // of the values, f32 or f64; the numbers are read as that too
    double scale, offset;
    double wrap; // added to a negative number that is meant to be unsigned

    LW_LIST(double) missing; // numbers that stand for no value
    double least, most;      // that are valid
    bool limits_are_values;

    const double *factors; // NULL, or one for each index of the second axis
};

// `*packing` is NULL if the numbers are the values. `array` is the dataset as it is stored.
bool lw_hdf5_find_packing(struct lw_arena *arena, const struct lw_hdf5_set *set,
                          const struct lw_array *array, const struct lw_hdf5_packing **packing,
                          struct lw_error *error);

// Whether it has a scale or an offset, and not just marks.
bool lw_hdf5_packing_scales(const struct lw_hdf5_packing *packing);

// Turns the numbers of a tile into values.
void lw_hdf5_unpack(const struct lw_hdf5_packing *packing, const struct lw_tiling *tiling,
                    const int64_t *corner, void *tile);

// Gives the first axis of an NWB time series its times.
void lw_hdf5_label_series(struct lw_arena *arena, const struct lw_hdf5_set *set,
                          struct lw_reader *reader);
