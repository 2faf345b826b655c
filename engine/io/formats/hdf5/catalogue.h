// The datasets of an HDF5 file, and the choice among them.
#pragma once

#include "io/formats/format.h"
#include "io/formats/hdf5/driver.h"

// Opens a file to read, for as long as the arena lives. NULL on failure. Takes a turn of its own.
struct lw_hdf5_file *lw_hdf5_open_input(struct lw_arena *arena, const struct lw_file *file,
                                        struct lw_error *error);

// Adds a part for each dataset, or with `numbers_only` for each that holds numbers.
bool lw_hdf5_find_datasets(struct lw_arena *arena, struct lw_hdf5_file *hdf5, bool numbers_only,
                           struct lw_contents *contents, struct lw_error *error);

// Opens the dataset at `*path`, or if that is NULL the file's only one, and then sets the path.
// A sparse matrix gives its group. Negative on failure. Closing the file closes it.
hid_t lw_hdf5_choose_dataset(struct lw_arena *arena, struct lw_hdf5_file *hdf5, const char **path,
                             struct lw_error *error);

// Whether it holds numbers. If not, `noun` tells what it does hold.
bool lw_hdf5_holds_numbers(struct lw_hdf5_file *hdf5, hid_t dataset, const char **noun);
