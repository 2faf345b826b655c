// Where a dataset's values are, and whether they can be had.
#pragma once

#include "io/formats/format.h"
#include "io/formats/hdf5/driver.h"

struct lw_hdf5_set {
    struct lw_hdf5_file *hdf5;
    const char *path;
    hid_t id;
    hid_t creation; // its properties
};

// Finds what the library would fail on only when it reads, or would silently take for zeros.
bool lw_hdf5_check_data(struct lw_arena *arena, const struct lw_hdf5_set *set,
                        struct lw_reader *reader, struct lw_error *error);

// That much for the filters or the external files of a set that is not virtual.
bool lw_hdf5_check_stored(struct lw_arena *arena, const struct lw_hdf5_set *set,
                          struct lw_error *error);

// Where it lies in the file as a plain array of that type, or 0 if it does not.
int64_t lw_hdf5_plain_start(const struct lw_hdf5_set *set, hid_t memory_type);
