// The scales that turn a channel's stored counts into values. Most form a chain, but a
// thermocouple's voltage, its zero and its cold junction are three inputs that meet in sums.
#pragma once

#include "io/formats/tdms/catalog.h"
#include "io/formats/tdms/curve.h"

enum lw_tdms_scaling_kind {
    LW_TDMS_INPUT,
    LW_TDMS_CURVE,
    LW_TDMS_SUM,
    LW_TDMS_DIFFERENCE,
};

struct lw_tdms_scaling {
    enum lw_tdms_scaling_kind kind;
    size_t operands[2]; // earlier steps
    union {
        struct lw_tdms_input input;
        struct lw_tdms_curve curve;
    };
};

// The last step is the result. With none, values are as stored.
struct lw_tdms_scale {
    LW_LIST(struct lw_tdms_scaling) steps;
};

// Fills a zeroed scale. Gives why the channel cannot be scaled, or NULL.
const char *lw_tdms_scale_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                             struct lw_tdms_scale *scale);

// The same scale, followed by a straight line.
struct lw_tdms_scale lw_tdms_scale_then(struct lw_arena *arena,
                                        const struct lw_tdms_object *channel,
                                        const struct lw_tdms_scale *scale, double slope,
                                        double intercept);

// As lw_tdms_copy. `from` is at the first byte of the channel's inputs, and may be `into`.
void lw_tdms_scale_copy(const struct lw_tdms_scale *scale, const struct lw_tdms_stored *from,
                        int64_t count, enum lw_dtype dtype, char *into, int64_t step);
