// The labels that a transform gives its axes.
#pragma once

#include "base/array.h"

// The bins of so many samples along `axis`, which may be NULL: as numpy.fft.fftfreq has them or, if
// they are one-sided, rfftfreq.
struct lw_axis *lw_bins_of(struct lw_arena *arena, const struct lw_axis *axis, int64_t length,
                           bool is_one_sided);

// As lw_bins_of, for bins that keep their phase, and so can give the samples' own times back.
const struct lw_axis *lw_bins_with_origin(struct lw_arena *arena, const struct lw_axis *axis,
                                          int64_t length, bool is_one_sided);

// The samples that an inverse transform of this length makes of `bins`. May be NULL.
const struct lw_axis *lw_samples_of(struct lw_arena *arena, const struct lw_axis *bins,
                                    int64_t length);
