// The scale and the unit of a channel, which may change from one segment to the next.
#pragma once

#include "io/formats/tdms/scale.h"

// Samples that were stored under one scale and unit.
struct lw_tdms_period {
    int64_t end;
    struct lw_tdms_scale scale;
    bool states_scale;
    const char *problem; // why the scale cannot be applied, or NULL
    const char *unit;    // or NULL
};

// At least one, in order. The last has no end.
struct lw_tdms_periods {
    LW_LIST(struct lw_tdms_period) all;
    const char *unit; // that their scales give, or NULL
    bool is_scaled;   // any of them
    bool is_revised;  // a scale or a unit was replaced after some samples
};

bool lw_tdms_bears_on_values(const char *name, size_t length);

// For the first walk to set such a property, of a channel or of its group or file.
void lw_tdms_revise(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                    struct lw_tdms_property value);

// Fills zeroed periods. Gives why the channel's values cannot be had, or NULL.
const char *lw_tdms_periods_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                               bool is_cut, struct lw_tdms_periods *periods);

const struct lw_tdms_scale *lw_tdms_scale_at(const struct lw_tdms_periods *periods, int64_t sample);
