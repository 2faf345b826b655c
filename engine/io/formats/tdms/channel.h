// What a channel's properties say of it, and the choice of a group and of channels.
#pragma once

#include "io/formats/format.h"
#include "io/formats/tdms/history.h"
#include "io/formats/tdms/scan.h"

struct lw_tdms_channel {
    const struct lw_tdms_object *object;
    struct lw_channel facts;
    const struct lw_timebase *base; // NULL if it is no waveform
    struct lw_tdms_periods periods;
    bool has_numbers;
};

struct lw_tdms_channels {
    LW_LIST(struct lw_tdms_channel) all;
};

struct lw_tdms_channels lw_tdms_channels_of(struct lw_arena *arena, const struct lw_tdms *tdms,
                                            const struct lw_tdms_object *group);

// The axis of the first so many samples of them all, or NULL if none is a waveform. Fails if they
// differ in rate.
bool lw_tdms_common_axis(struct lw_arena *arena, const struct lw_tdms_channels *channels,
                         int64_t length, const char *file_name, const struct lw_axis **axis,
                         struct lw_error *error);

// The group of this name or number or, for NULL, the only one with numbers. NULL on failure.
const struct lw_tdms_object *lw_tdms_choose_group(struct lw_arena *arena,
                                                  const struct lw_tdms *tdms, const char *wanted,
                                                  struct lw_error *error);

// Leaves those that are wanted or, if none is, those with numbers. There is at least one.
bool lw_tdms_choose_channels(struct lw_arena *arena, struct lw_tdms_channels *channels,
                             const struct lw_strings *wanted, struct lw_reader *reader,
                             struct lw_error *error);
