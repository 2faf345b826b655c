// Makes a curve from the properties NI_Scale[number]_Type_Field of one scale.
#pragma once

#include "io/formats/tdms/catalog.h"
#include "io/formats/tdms/curve.h"

struct lw_tdms_calibration {
    struct lw_arena *arena;
    const struct lw_tdms_object *owner;
    int number;
    const char *type;
    const char *problem; // the first reason why it gives no curve, or NULL
};

// NULL if the owner has no such scale.
const char *lw_tdms_scale_type(const struct lw_tdms_object *owner, int number);

// NaN if the scale has no such field.
double lw_tdms_scale_field(const struct lw_tdms_calibration *scale, const char *field);

// Of use only if it leaves no problem.
struct lw_tdms_curve lw_tdms_curve_of(struct lw_tdms_calibration *scale);
