// Tells an HDF5 file from any other, without libhdf5.
#pragma once

#include "io/file.h"

bool lw_hdf5_has_signature(const struct lw_file *file);
