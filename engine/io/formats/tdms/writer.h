// The functions of the TDMS format's writer.
#pragma once

#include "io/formats/tdms/encoder.h"
#include "io/formats/tdms/walk.h"
#include "io/formats/timeline.h"

struct lw_tdms_output {
    const struct lw_write_plan *plan;
    struct lw_file *file;
    struct lw_arena *arena;
    const char **paths; // of the channels
    struct lw_timeline timeline;
    int64_t chunk; // the samples of one, as the file last stated them, or -1
    int64_t kept;  // of the latest items
    char buffer[LW_TDMS_BUFFER];
};

struct __attribute__((packed)) lw_tdms_lead_in {
    char tag[4];
    uint32_t flags, version;
    uint64_t rest, metadata;
};
_Static_assert(sizeof(struct lw_tdms_lead_in) == LW_TDMS_LEAD_IN, "a lead-in has no padding");

static inline int64_t lw_tdms_channel_count(const struct lw_array *item)
{
    return item->shape.rank == 2 ? item->shape.extent[0] : 1;
}

static inline const char *const *lw_tdms_names_of(const struct lw_array *item)
{
    return item->shape.rank == 2 ? lw_axis_names(item->axes[0]) : NULL;
}

// Gives the output the paths and the timeline of the file's channels. May leave the arena's guard.
bool lw_tdms_resume(struct lw_tdms_output *output, struct lw_error *error);

bool lw_tdms_plan(struct lw_write_plan *plan, struct lw_error *error);
bool lw_tdms_open(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                  struct lw_error *error);
bool lw_tdms_add(void *state, const struct lw_items *items, struct lw_error *error);
int64_t lw_tdms_accepted(const void *state);
int64_t lw_tdms_length(const void *state);
bool lw_tdms_close(void *state, struct lw_error *error);
bool lw_tdms_drop_index(const char *path, struct lw_error *error);
