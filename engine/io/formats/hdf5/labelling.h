// Gives a dataset the labels that are true of all its items, and keeps them so as it grows.
#pragma once

#include "io/formats/hdf5/coordinates.h"

struct lw_hdf5_labelling {
    const struct lw_write_plan *plan;
    struct lw_hdf5_file *hdf5;
    const struct lw_axis *axes[LW_MAX_RANK]; // as the file can have them
    struct lw_hdf5_coordinates growing;
    LW_LIST(const char *) withdrawn; // attributes that are not true of the items to be appended
    bool has_begun;
};

// These two may leave the arena's guard.
void lw_hdf5_labelling_plan(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                            const struct lw_write_plan *plan, struct lw_hdf5_file *hdf5);

// Writes nothing. Gives why the labels of a dataset of this shape would be wrong for the items, or
// NULL. Labels that only one side has are no conflict.
const char *lw_hdf5_labelling_resume(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                                     hid_t dataset, const struct lw_shape *shape);

// Gives a new dataset those that are known without an item.
bool lw_hdf5_labelling_create(const struct lw_hdf5_labelling *labelling, hid_t dataset);

// Before the items are added.
bool lw_hdf5_labelling_add(struct lw_hdf5_labelling *labelling, hid_t dataset,
                           const struct lw_items *items);
