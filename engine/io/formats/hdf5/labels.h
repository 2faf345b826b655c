// An array's labels as attributes of its dataset.
#pragma once

#include "io/formats/format.h"
#include "io/formats/hdf5/attributes.h"

// The keys of an axis's names, of its values' units and of its centre frequency.
struct lw_phrase lw_hdf5_names_key(int rank, int axis);
struct lw_phrase lw_hdf5_units_key(int rank, int axis);
struct lw_phrase lw_hdf5_centre_key(int rank, int axis);

// Labels an array whose shape is set. Attributes that do not fit it are passed over. With
// `samples_first`, those that name no axis are taken for [samples, channels].
void lw_hdf5_read_labels(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t dataset,
                         bool samples_first, struct lw_array *array);
