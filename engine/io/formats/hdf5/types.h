// HDF5's types and shapes, and ours.
#pragma once

#include "io/formats/format.h"
#include "io/formats/hdf5/library.h"

// The type of a dtype in memory, as h5py has it. The caller releases it.
hid_t lw_hdf5_type_for(enum lw_dtype dtype);

// A compound of two such parts. The caller releases it.
hid_t lw_hdf5_pair_of(hid_t part, const char *real, const char *imaginary);

// The type, which the caller releases, as which values of a file's type are read, and what that is
// to us. It differs from the file's only where no storage can describe that. Negative if the values
// are not numbers.
hid_t lw_hdf5_memory_type(hid_t in_file, struct lw_storage *storage);

// "text", "records": what the values are if not numbers.
const char *lw_hdf5_type_noun(hid_t type);

// A set with no dataspace is empty. False if there are too many axes, or values for 63 bits.
bool lw_hdf5_shape_of(hid_t dataset, struct lw_shape *shape);

struct lw_hdf5_extents {
    hsize_t of[LW_MAX_RANK];
};
struct lw_hdf5_extents lw_hdf5_extents(int rank, const int64_t *numbers);

// Selects a box of a dataspace. A scalar is selected as it is.
bool lw_hdf5_select(hid_t space, const int64_t *corner, const struct lw_shape *box);

// A whole dataset as values of that type. NULL, with a count of 0, if it is absent or damaged.
void *lw_hdf5_read_all(struct lw_arena *arena, hid_t group, const char *name, hid_t type,
                       int64_t *count);
