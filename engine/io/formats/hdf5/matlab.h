// How MATLAB 7.3 keeps its variables in HDF5.
#pragma once

#include "io/formats/format.h"
#include "io/formats/hdf5/driver.h"

// Gives a reader of the dataset MATLAB's shape and dtype, if the dataset is a variable.
void lw_hdf5_take_matlab_view(struct lw_hdf5_file *hdf5, hid_t dataset, struct lw_reader *reader);

// A sparse matrix is a group.
bool lw_hdf5_is_sparse(hid_t object);
bool lw_hdf5_open_sparse(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t group,
                         const char *path, struct lw_reader *reader, struct lw_error *error);
