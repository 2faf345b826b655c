// A dataset beside the data that tells where the indices of an axis lie, if they are not in even
// steps. An attribute of the data has its path.
#pragma once

#include "base/timebase.h"
#include "io/formats/hdf5/attributes.h"

enum lw_hdf5_table_kind {
    LW_HDF5_NO_TABLE,
    LW_HDF5_SEGMENTS,    // a record for each stretch of even steps
    LW_HDF5_COORDINATES, // a number for each index
};

enum {
    LW_HDF5_ROWS_AT_ONCE = 512
};

// One that is being written. Zeroed is none. Closing the file closes it.
struct lw_hdf5_table {
    enum lw_hdf5_table_kind kind;
    hid_t id;
    int64_t rows; // in the file
    size_t held;
    union {
        struct lw_segment segments[LW_HDF5_ROWS_AT_ONCE];
        double coordinates[LW_HDF5_ROWS_AT_ONCE];
    };
};

// The kind that the data names for this axis.
enum lw_hdf5_table_kind lw_hdf5_table_of(hid_t data, int axis);

// Whether a path is one that Labwire gives to tables.
bool lw_hdf5_is_table_path(const char *path);

// Its rows for the first so many indices. NULL if it is missing or does not cover them.
const void *lw_hdf5_table_read(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t data,
                               int axis, int64_t length, size_t *count);

// Whether there is none, or Labwire has made it.
bool lw_hdf5_table_can_grow(struct lw_hdf5_file *hdf5, hid_t data, int axis);

// Opens it, if there is one, and drops the rows that a killed run left beyond so many indices.
bool lw_hdf5_table_resume(struct lw_hdf5_table *table, struct lw_hdf5_file *hdf5, hid_t data,
                          int axis, int64_t length);

// Makes one of this kind that has so many indices in the steps of `first`, and then names it.
bool lw_hdf5_table_create(struct lw_hdf5_table *table, enum lw_hdf5_table_kind kind,
                          struct lw_hdf5_file *hdf5, hid_t data, int axis,
                          const struct lw_segment *first, int64_t length);

// Adds so many indices. They need no record if they follow on.
bool lw_hdf5_table_add(struct lw_hdf5_table *table, const struct lw_segment *stamp, int64_t count,
                       bool follows_on);
bool lw_hdf5_table_flush(struct lw_hdf5_table *table);
