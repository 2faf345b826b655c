// Reads a dataset of an HDF5 file, or a variable of a MATLAB 7.3 file.
#pragma once

#include "io/formats/format.h"

bool lw_hdf5_open_reader(struct lw_arena *arena, const struct lw_file *file,
                         const struct lw_read_options *options, struct lw_reader *reader,
                         struct lw_error *error);
bool lw_hdf5_list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                  struct lw_error *error);
