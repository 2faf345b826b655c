// The window functions that Window and Spectrum share.
#pragma once

#include "node/builder.h"
#include "node/infer.h"

enum lw_taper_kind {
    LW_TAPER_HANN,
    LW_TAPER_HAMMING,
    LW_TAPER_BLACKMAN,
    LW_TAPER_BLACKMAN_HARRIS,
    LW_TAPER_FLAT_TOP,
    LW_TAPER_KAISER,
    LW_TAPER_RECT,
};
extern const char *const lw_taper_names[]; // ends with NULL

struct lw_taper {
    enum lw_taper_kind kind;
    double beta;
};

// The rows for a config that has a `taper`.
#define LW_TAPER_PARAMS(config)                                     \
    {.key = "window",                                               \
     LW_FIELD(LW_PARAM_CHOICE, config, taper.kind),                 \
     .choices = lw_taper_names,                                     \
     .preset = "hann",                                              \
     .help = "The window function."},                               \
    {                                                               \
        .key = "beta", LW_FIELD(LW_PARAM_REAL, config, taper.beta), \
        .help = "The shape of a Kaiser window, which needs it."     \
    }

// False, with an error, if the keys do not go together or `in` has no axis.
bool lw_taper_check(struct lw_infer *infer, const struct lw_taper *taper);

// As scipy.signal.get_window gives them.
double *lw_taper_weights(struct lw_arena *arena, const struct lw_taper *taper, int64_t length,
                         bool periodic);

// The input, made floating, times a weight for each index of its last axis. Keeps `weights`.
struct lw_operand lw_taper_apply(struct lw_builder *builder, struct lw_operand input,
                                 const double *weights);
