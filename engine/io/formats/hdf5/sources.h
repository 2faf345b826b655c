// Datasets whose values lie in other files. The library gives zeros for whatever it cannot find.
#pragma once

#include "io/formats/hdf5/layout.h"

// Checks every source of a virtual dataset as a dataset in its own right.
bool lw_hdf5_check_virtual(struct lw_arena *arena, const struct lw_hdf5_set *set,
                           struct lw_reader *reader, struct lw_error *error);

// Checks the raw files of a dataset with external storage.
bool lw_hdf5_check_external(struct lw_arena *arena, const struct lw_hdf5_set *set,
                            struct lw_error *error);
