// What a TDMS channel's properties mean: its scales, its unit and its times.
#pragma once

#include "io/formats/tdms/structure.h"

// thermocouple.c: the ITS-90 reference functions, between °C and µV against a junction at 0 °C.

struct lw_thermocouple;

// The type that has this DAQmx code, or NULL.
const struct lw_thermocouple *lw_thermocouple_of(double code);

// Both give NaN outside the type's range.
double lw_thermocouple_microvolts(const struct lw_thermocouple *type, double celsius);
double lw_thermocouple_celsius(const struct lw_thermocouple *type, double microvolts);

// curve.c: what one scale does to a value.

enum lw_tdms_curve_kind {
    LW_TDMS_POLYNOMIAL,
    LW_TDMS_TABLE,
    LW_TDMS_STRAIN,
    LW_TDMS_RTD,
    LW_TDMS_THERMISTOR,
    LW_TDMS_THERMOCOUPLE,
    LW_TDMS_COLD_JUNCTION, // a thermocouple the other way, from its temperature to its voltage
};

struct lw_tdms_numbers {
    const double *items;
    size_t count;
};

// Straight lines between the points, and level beyond them.
struct lw_tdms_table {
    struct lw_tdms_numbers inputs; // rising or falling throughout; at least two
    const double *outputs;
};

// With r = (volts - at_rest) / excitation, the strain is slope r / (1 + bend r).
struct lw_tdms_bridge {
    double at_rest, excitation, slope, bend;
};

// A resistor that is fed a current, or else a voltage through a reference resistor.
struct lw_tdms_thermometer {
    double current, voltage, reference_ohms, lead_ohms;
    double a, b, c;     // Callendar-Van Dusen for an RTD, otherwise Steinhart-Hart
    double nominal;     // an RTD's ohms at 0 °C
    double zero_kelvin; // the kelvins at 0 in a thermistor's unit
};

struct lw_tdms_curve {
    enum lw_tdms_curve_kind kind;
    union {
        struct lw_tdms_numbers coefficients; // ascending; at least one
        struct lw_tdms_table table;
        struct lw_tdms_bridge bridge;
        struct lw_tdms_thermometer thermometer;
        const struct lw_thermocouple *thermocouple;
    };
};

// A reading that no sensor gives becomes NaN.
void lw_tdms_curve_apply(const struct lw_tdms_curve *curve, const double *from, int64_t count,
                         double *restrict into);

// calibration.c: makes a curve from the properties NI_Scale[number]_Type_Field of one scale.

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

// The curve is valid only if `scale->problem` stays NULL.
struct lw_tdms_curve lw_tdms_curve_of(struct lw_tdms_calibration *scale);

// scale.c: the scales that turn a channel's stored counts into values. Most form a chain, but a
// thermocouple's voltage, its zero and its cold junction are three inputs that meet in sums.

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

// Fills a zeroed scale. Returns why the channel cannot be scaled, or NULL.
const char *lw_tdms_scale_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                             struct lw_tdms_scale *scale);

// A copy of the scale with a linear step added at its end.
struct lw_tdms_scale lw_tdms_scale_then(struct lw_arena *arena,
                                        const struct lw_tdms_object *channel,
                                        const struct lw_tdms_scale *scale, double slope,
                                        double intercept);

// As lw_tdms_copy. `from` is at the first byte of the channel's inputs, and may be `into`.
void lw_tdms_scale_copy(const struct lw_tdms_scale *scale, const struct lw_tdms_stored *from,
                        int64_t count, enum lw_dtype dtype, char *into, int64_t step);

// history.c: the scale and the unit of a channel, which may change from one segment to the next.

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
    const char *unit; // the unit of the scaled values, or NULL
    bool is_scaled;   // some period has a scale
    bool is_revised;  // a scale or a unit was replaced after some samples
};

bool lw_tdms_bears_on_values(const char *name, size_t length);

// Called by the first walk to set a scale's or a unit's property of a channel, a group or the file.
void lw_tdms_revise(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                    struct lw_tdms_property value);

// Fills zeroed periods. Returns why the channel's values cannot be read, or NULL.
const char *lw_tdms_periods_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                               bool is_cut, struct lw_tdms_periods *periods);

const struct lw_tdms_scale *lw_tdms_scale_at(const struct lw_tdms_periods *periods, int64_t sample);

// waveform.c: where a channel's samples lie in time, by the properties in its segments.

// Other programs apply a property's last value to all samples. So Labwire states LabVIEW's
// properties once, and records changes in these, which hold from the channel's next sample on.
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

// The first walk calls `set` or `set_time` for a channel's property, `apply` for each segment in
// which the channel has samples, before they are counted, and `finish` at the file's end.
void lw_tdms_waveform_set(struct lw_arena *arena, struct lw_tdms_object *channel,
                          enum lw_tdms_wave_key key, struct lw_tdms_property value);
void lw_tdms_waveform_set_time(struct lw_arena *arena, struct lw_tdms_object *channel,
                               struct lw_tdms_time time);
void lw_tdms_waveform_apply(struct lw_arena *arena, struct lw_tdms_object *channel);
void lw_tdms_waveform_finish(struct lw_arena *arena, struct lw_tdms_object *channel, bool is_cut);

// NULL if the channel is no waveform.
const struct lw_timebase *lw_tdms_timebase(struct lw_arena *arena,
                                           const struct lw_tdms_object *channel);

// Restated: the channel's start or step changed after its last sample. Corrected: that change was
// applied to the earlier samples, which appending would undo.
bool lw_tdms_waveform_is_restated(const struct lw_tdms_object *channel);
bool lw_tdms_waveform_is_corrected(const struct lw_tdms_object *channel);

// channel.c: what a channel's properties say of it, and the choice of a group and of channels.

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

// The axis of the first `length` samples of all the channels, or NULL if none is a waveform. Fails
// if they differ in rate.
bool lw_tdms_common_axis(struct lw_arena *arena, const struct lw_tdms_channels *channels,
                         int64_t length, const char *file_name, const struct lw_axis **axis,
                         struct lw_error *error);

// The group of this name or number or, for NULL, the only one with numbers. NULL on failure.
const struct lw_tdms_object *lw_tdms_choose_group(struct lw_arena *arena,
                                                  const struct lw_tdms *tdms, const char *wanted,
                                                  struct lw_error *error);

// Keeps the wanted channels or, if none is named, those with numbers. There is at least one.
bool lw_tdms_choose_channels(struct lw_arena *arena, struct lw_tdms_channels *channels,
                             const struct lw_strings *wanted, struct lw_reader *reader,
                             struct lw_error *error);

// gather.c: channels that lie scattered over segments, as one dense array.

// Sets the storage and the `read` of a reader whose array has these channels.
void lw_tdms_gather(struct lw_arena *arena, struct lw_tdms *tdms,
                    const struct lw_tdms_channels *channels, struct lw_reader *reader);
