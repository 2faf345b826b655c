// ImageJ's calibration: the function that turns an image's counts into values.
#pragma once

#include "io/formats/format.h"

struct lw_imagej_calibration;

// Leaves `*calibration` alone if the counts are the values. Gives "has ...": why the values are not
// known, or NULL.
const char *lw_imagej_find_calibration(struct lw_arena *arena, const char *description,
                                       const struct lw_array *page,
                                       const struct lw_imagej_calibration **calibration);

// Turns a reader of the counts into one of the values.
void lw_imagej_calibrate(struct lw_arena *arena, const struct lw_imagej_calibration *calibration,
                         struct lw_reader *reader);
