// Writes the dataset "data". It is chunked, so that it can grow, and committed after every `add`.
#pragma once

#include "io/formats/hdf5/labelling.h"

struct lw_hdf5_output {
    const struct lw_write_plan *plan;
    struct lw_file *file;
    struct lw_hdf5_file hdf5;
    hid_t dataset; // while the file is open
    struct lw_shape shape;
    struct lw_arena *arena;
    struct lw_hdf5_labelling labelling;
    int64_t kept; // of the latest items
};

bool lw_hdf5_plan(struct lw_write_plan *plan, struct lw_error *error);
bool lw_hdf5_open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                         struct lw_error *error);
bool lw_hdf5_add(void *state, const struct lw_items *items, struct lw_error *error);
bool lw_hdf5_close_writer(void *state, struct lw_error *error);
int64_t lw_hdf5_accepted(const void *state);
int64_t lw_hdf5_length(const void *state);
