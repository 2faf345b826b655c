// Parts of a dataset that were given no storage, as a program leaves them that stops early. The
// library reads them as the fill value.
#pragma once

#include "io/formats/hdf5/layout.h"

// Of a set that is not virtual: "was never written", "has ...", or NULL if it is all there.
const char *lw_hdf5_unwritten(struct lw_arena *arena, const struct lw_hdf5_set *set);

// Of a set that is not all there: false if the box around this selection is.
bool lw_hdf5_selects_unwritten(const struct lw_hdf5_set *set, hid_t selection);
