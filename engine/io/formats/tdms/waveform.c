#include "io/formats/tdms/channel.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

// LabVIEW counts relative time from its zero, so nothing within ten years of that is a date.
#define LONGEST_RELATIVE_TIME INT64_C(315576000)

// A stamp that is on time within this fraction of a step adds nothing, and need not be kept.
static const double ON_TIME = 0.25;

// The latest values of a waveform's properties.
struct properties {
    struct lw_date date;
    bool is_relative;
    double seconds; // of a relative time
    double offset;
    double step, centre; // the step is NaN until it is stated
    double own_start;    // NaN unless it was stated since the last samples
    bool is_exact;       // Labwire has stated the start or the step
    const char *unit;    // NULL until it is stated
};

struct lw_tdms_waveform {
    struct properties now;
    bool is_restated; // since the last samples
    bool is_corrected;

    // The properties that have been applied to samples.
    const char *unit;
    struct lw_date origin; // the first date
    bool has_undated;
    double start;    // as last stated
    bool has_moved;  // the start has changed since the first samples
    double step;     // the first
    bool has_varied; // the step has changed since then

    LW_LIST(struct lw_segment) stamps;
    size_t inexact;                      // the stamps before Labwire's own
    const struct lw_tdms_waveform *like; // a neighbour whose stamps it shares so far, or NULL
    bool is_altered;           // its stamps were changed at the file's end, so cannot be shared
    struct lw_segment anchor;  // the last stamp that was kept, with its start
    struct lw_segment skipped; // the last stamp skipped since; none if its `first` is 0
};

enum lw_tdms_wave_key lw_tdms_wave_key(const char *name, size_t length)
{
    static const char *const names[] = {
        [LW_TDMS_START_TIME] = "wf_start_time", [LW_TDMS_START_OFFSET] = "wf_start_offset",
        [LW_TDMS_INCREMENT] = "wf_increment",   [LW_TDMS_AXIS_UNIT] = "wf_xunit_string",
        [LW_TDMS_START] = LW_TDMS_OWN_START,    [LW_TDMS_STEP] = LW_TDMS_OWN_STEP,
        [LW_TDMS_CENTRE] = LW_TDMS_OWN_CENTRE,
    };
    for (size_t key = LW_TDMS_START_TIME; length > 0 && key < LW_COUNT(names); key++)
        if (*name == *names[key] && length == strlen(names[key]) &&
            memcmp(name, names[key], length) == 0)
            return (enum lw_tdms_wave_key)key;
    return LW_TDMS_NO_WAVE_KEY;
}

static struct lw_tdms_waveform *waveform_of(struct lw_arena *arena, struct lw_tdms_object *channel)
{
    if (channel->waveform)
        return channel->waveform;
    struct lw_tdms_waveform *waveform = LW_NEW(arena, struct lw_tdms_waveform);
    *waveform = (struct lw_tdms_waveform){
        .now = {.step = NAN, .own_start = NAN}, .step = NAN, .like = channel->parent->waveform};
    return channel->parent->waveform = channel->waveform = waveform;
}

static const char *unit_of_axis(struct lw_arena *arena, const char *stated, const char *known)
{
    static const char *const seconds[] = {"", "s", "sec", "second", "seconds", "time"};
    for (size_t i = 0; i < LW_COUNT(seconds); i++)
        if (strcasecmp(stated, seconds[i]) == 0)
            return "s";
    if (known && strcmp(stated, known) == 0)
        return known;
    return strcmp(stated, "1") == 0 ? "" : lw_utf8_text(arena, stated, strlen(stated));
}

static void update(struct lw_tdms_waveform *waveform, double *number, double value)
{
    waveform->is_restated |= *number != value;
    *number = value;
}

void lw_tdms_waveform_set(struct lw_arena *arena, struct lw_tdms_object *channel,
                          enum lw_tdms_wave_key key, struct lw_tdms_property value)
{
    struct lw_tdms_waveform *waveform = waveform_of(arena, channel);
    struct properties *now = &waveform->now;
    if (key == LW_TDMS_AXIS_UNIT && value.text) {
        const char *unit = unit_of_axis(arena, value.text, now->unit);
        waveform->is_restated |= unit != now->unit;
        now->unit = unit;
    }
    if (!isfinite(value.number))
        return;
    now->is_exact |= key == LW_TDMS_START || key == LW_TDMS_STEP;
    if (key == LW_TDMS_START_OFFSET)
        update(waveform, &now->offset, value.number);
    else if (key == LW_TDMS_START)
        update(waveform, &now->own_start, value.number);
    else if (key == LW_TDMS_CENTRE)
        update(waveform, &now->centre, value.number);
    else if (key == LW_TDMS_STEP && value.number == 0)
        update(waveform, &now->step, 0);
    else if ((key == LW_TDMS_STEP || key == LW_TDMS_INCREMENT) && isnormal(value.number))
        update(waveform, &now->step, value.number);
}

void lw_tdms_waveform_set_time(struct lw_arena *arena, struct lw_tdms_object *channel,
                               struct lw_tdms_time time)
{
    struct lw_tdms_waveform *waveform = waveform_of(arena, channel);
    struct properties *now = &waveform->now;
    bool is_relative =
        time.seconds > -LONGEST_RELATIVE_TIME && time.seconds < LONGEST_RELATIVE_TIME;
    struct lw_date date = is_relative ? (struct lw_date){0} : lw_tdms_date(time);
    update(waveform, &now->seconds,
           is_relative ? (double)time.seconds + 0x1p-64 * (double)time.fraction : 0);
    waveform->is_restated |=
        date.is_known != now->date.is_known || date.nanoseconds != now->date.nanoseconds;
    now->date = date;
    now->is_relative = !date.is_known;
}

static bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

// Channels that are written together have the same stamps, which are then held once.
static void keep(struct lw_arena *arena, struct lw_tdms_waveform *waveform, struct lw_segment stamp)
{
    const struct lw_tdms_waveform *like = waveform->like;
    size_t count = waveform->stamps.count;
    const struct lw_segment *theirs =
        like && !like->is_altered && like->stamps.count > count ? &like->stamps.items[count] : NULL;
    if (theirs && theirs->first == stamp.first && is_same(theirs->start, stamp.start) &&
        is_same(theirs->step, stamp.step) && theirs->centre == stamp.centre) {
        waveform->stamps.items = like->stamps.items;
        waveform->stamps.capacity = ++waveform->stamps.count;
    } else {
        waveform->like = NULL;
        LW_PUSH(arena, waveform->stamps, stamp);
    }
}

// The last of the stamps that were on time shows how long the piece before the next one is.
static void keep_skipped(struct lw_arena *arena, struct lw_tdms_waveform *waveform)
{
    if (waveform->skipped.first == 0)
        return;
    keep(arena, waveform, waveform->skipped);
    waveform->anchor = waveform->skipped;
    waveform->inexact++;
    waveform->skipped.first = 0;
}

static void add_stamp(struct lw_arena *arena, struct lw_tdms_waveform *waveform,
                      struct lw_segment stamp)
{
    const struct lw_segment *anchor = &waveform->anchor;
    bool is_alike = waveform->stamps.count > 0 && is_same(stamp.step, anchor->step) &&
                    stamp.centre == anchor->centre;
    if (is_alike && isnan(stamp.start))
        return;
    if (is_alike && !waveform->now.is_exact &&
        fabs(stamp.start - lw_segment_coordinate(anchor, stamp.first)) <=
            ON_TIME * fabs(stamp.step)) {
        waveform->skipped = stamp;
        return;
    }
    keep_skipped(arena, waveform);
    keep(arena, waveform, stamp);
    waveform->inexact += !waveform->now.is_exact;
    stamp.start = isnan(stamp.start) ? lw_segment_coordinate(anchor, stamp.first) : stamp.start;
    waveform->anchor = stamp;
}

// A spectrum's start time is when it was taken, and no part of its frequencies.
static double take_start(struct lw_tdms_waveform *waveform)
{
    const struct properties *now = &waveform->now;
    if (now->unit && strcmp(now->unit, "s") != 0)
        return now->offset;
    waveform->has_undated |= now->is_relative;
    if (!now->date.is_known)
        return now->seconds + now->offset;
    if (!waveform->origin.is_known)
        waveform->origin = now->date;
    return lw_seconds_between(waveform->origin, now->date) + now->offset;
}

// What is stated for the first time holds for the earlier samples too. A start that is merely
// repeated is no new time.
void lw_tdms_waveform_apply(struct lw_arena *arena, struct lw_tdms_object *channel)
{
    struct lw_tdms_waveform *waveform = channel->waveform;
    if (!waveform->is_restated)
        return;
    struct properties *now = &waveform->now;
    if (waveform->unit && strcmp(waveform->unit, now->unit) != 0)
        channel->problem = "changes the unit of its axis part way";
    waveform->unit = now->unit;
    waveform->step = isnan(waveform->step) ? now->step : waveform->step;
    waveform->has_varied |= !is_same(waveform->step, now->step);

    bool is_first = waveform->stamps.count == 0;
    double start = take_start(waveform);
    struct lw_segment stamp = {is_first ? 0 : channel->length, now->own_start, now->step,
                               now->centre};
    if (isnan(stamp.start) && (is_first || start != waveform->start))
        stamp.start = start;
    waveform->start = start;
    waveform->has_moved |= !is_first && !isnan(stamp.start);
    add_stamp(arena, waveform, stamp);
    now->own_start = NAN;
    waveform->is_restated = false;
}

static struct lw_segment *own_stamps(struct lw_arena *arena, struct lw_tdms_waveform *waveform)
{
    waveform->is_altered = true;
    return waveform->stamps.items = lw_arena_copy(
               arena, waveform->stamps.items, waveform->stamps.count * sizeof(struct lw_segment));
}

static void correct_start(struct lw_arena *arena, struct lw_tdms_waveform *waveform)
{
    struct lw_date origin = waveform->origin;
    bool had_date = origin.is_known || waveform->has_undated;
    waveform->origin = (struct lw_date){0};
    waveform->has_undated = false;
    double start = take_start(waveform);
    waveform->is_corrected |= start != waveform->start ||
                              (had_date && origin.nanoseconds != waveform->origin.nanoseconds);
    if (start != waveform->start)
        own_stamps(arena, waveform)->start = start;
}

// A program that sets a property after all of its samples corrects it, unless it has been changing
// it all along, or the samples that were to follow are lost.
void lw_tdms_waveform_finish(struct lw_arena *arena, struct lw_tdms_object *channel, bool is_cut)
{
    struct lw_tdms_waveform *waveform = channel->waveform;
    const struct properties *now = &waveform->now;
    if (waveform->stamps.count == 0)
        lw_tdms_waveform_apply(arena, channel);
    keep_skipped(arena, waveform);
    bool corrects = waveform->is_restated && !is_cut && !now->is_exact;
    if (!waveform->unit || corrects) {
        waveform->is_corrected = waveform->unit && strcmp(waveform->unit, now->unit) != 0;
        waveform->unit = now->unit;
    }
    if (corrects && !waveform->has_moved)
        correct_start(arena, waveform);
    bool has_new_step = corrects && !waveform->has_varied && !is_same(waveform->step, now->step);
    waveform->is_corrected |= has_new_step && !isnan(waveform->step);
    if (has_new_step || isnan(waveform->step))
        waveform->step = now->step;
    if (waveform->stamps.count == 0 || !(has_new_step || isnan(waveform->stamps.items->step)))
        return;
    own_stamps(arena, waveform);
    LW_EACH (stamp, waveform->stamps)
        stamp->step = has_new_step || isnan(stamp->step) ? waveform->step : stamp->step;
}

const struct lw_timebase *lw_tdms_timebase(struct lw_arena *arena,
                                           const struct lw_tdms_object *channel)
{
    const struct lw_tdms_waveform *waveform = channel->waveform;
    if (!waveform || isnan(waveform->step))
        return NULL;
    const char *unit = waveform->unit ? waveform->unit : "s";
    const struct lw_segment *stamps = waveform->stamps.items;
    LW_LIST(struct lw_segment) segments = {0};
    if (waveform->inexact > 0) {
        const struct lw_timebase *base =
            lw_timebase_of_stamps(arena, stamps, waveform->inexact,
                                  lw_stamps_resolution(stamps, waveform->inexact), unit);
        for (size_t i = 0; i < base->segment_count; i++)
            LW_PUSH(arena, segments, base->segments[i]);
    }
    for (size_t i = waveform->inexact; i < waveform->stamps.count; i++)
        LW_PUSH(arena, segments, stamps[i]);
    struct lw_timebase *base =
        lw_timebase_of_exact_stamps(arena, segments.items, segments.count, channel->length, unit);
    if (strcmp(unit, "s") == 0 && !waveform->has_undated)
        base->epoch = waveform->origin;
    return base;
}

bool lw_tdms_waveform_is_restated(const struct lw_tdms_object *channel)
{
    return channel->waveform && channel->waveform->is_restated;
}

bool lw_tdms_waveform_is_corrected(const struct lw_tdms_object *channel)
{
    return channel->waveform && channel->waveform->is_corrected;
}
