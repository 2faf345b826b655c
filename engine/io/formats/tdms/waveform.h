// Where a channel's samples lie in time, by the properties that its segments state and restate.
#pragma once

#include "io/formats/tdms/catalog.h"

// Other programs take a property's last value for all samples. So Labwire states LabVIEW's once,
// and tells of what changes in these, which hold from the channel's next sample on.
#define LW_TDMS_OWN_START "labwire_start"
#define LW_TDMS_OWN_STEP "labwire_step"
#define LW_TDMS_OWN_CENTRE "labwire_centre"

enum lw_tdms_wave_key {
    LW_TDMS_NO_WAVE_KEY,
    LW_TDMS_START_TIME,
    LW_TDMS_START_OFFSET,
    LW_TDMS_INCREMENT,
    LW_TDMS_AXIS_UNIT,
    LW_TDMS_START,
    LW_TDMS_STEP,
    LW_TDMS_CENTRE,
};

enum lw_tdms_wave_key lw_tdms_wave_key(const char *name, size_t length);

// For the first walk: a channel's property, then each segment in which it has samples, before they
// are counted, and last the end of the file.
void lw_tdms_waveform_set(struct lw_arena *arena, struct lw_tdms_object *channel,
                          enum lw_tdms_wave_key key, struct lw_tdms_property value);
void lw_tdms_waveform_set_time(struct lw_arena *arena, struct lw_tdms_object *channel,
                               struct lw_tdms_time time);
void lw_tdms_waveform_apply(struct lw_arena *arena, struct lw_tdms_object *channel);
void lw_tdms_waveform_finish(struct lw_arena *arena, struct lw_tdms_object *channel, bool is_cut);

// NULL if the channel is no waveform.
const struct lw_timebase *lw_tdms_timebase(struct lw_arena *arena,
                                           const struct lw_tdms_object *channel);

// Whether its start or step was changed after its last sample; and whether that was taken as a
// correction, which more samples would turn into a change part way.
bool lw_tdms_waveform_is_restated(const struct lw_tdms_object *channel);
bool lw_tdms_waveform_is_corrected(const struct lw_tdms_object *channel);
