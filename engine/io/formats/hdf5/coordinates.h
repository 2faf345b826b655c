// Writes where the indices of one axis lie. A start and a step do while they are true; from the
// first index that they miss, a table takes the step's place.
#pragma once

#include "io/formats/hdf5/table.h"
#include "io/formats/timeline.h"

// Start with all but the last two fields.
struct lw_hdf5_coordinates {
    struct lw_hdf5_file *hdf5;
    int rank, axis;
    bool is_listed; // a table would have each coordinate, and not each stretch
    struct lw_timeline timeline;

    struct lw_segment first; // the steps from index 0 on
    struct lw_hdf5_table table;
};

// Adds the items' indices to those of `data`. Its date is that of the first axis to have one.
bool lw_hdf5_coordinates_add(struct lw_hdf5_coordinates *coordinates, hid_t data,
                             const struct lw_items *items);
