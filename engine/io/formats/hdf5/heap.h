// Strings of variable length lie in a file's global heaps. The library trusts every size and index
// there, so one damaged byte can crash it, and they are checked before it reads them.
#pragma once

#include "io/formats/hdf5/driver.h"

// Whether an attribute's `count` strings are all there. If not, sets `hdf5->damaged_heap`.
// An attribute of a linked file is taken on trust.
bool lw_hdf5_strings_are_sound(struct lw_hdf5_file *hdf5, hid_t attribute, int64_t count);
