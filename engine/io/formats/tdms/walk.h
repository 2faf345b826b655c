// Steps through a file's segments. A segment states only how it differs from the one before, so
// where its samples lie is known only to a walk that has come from the start, or from a mark.
#pragma once

#include "io/formats/tdms/catalog.h"
#include "io/formats/tdms/window.h"

#define LW_TDMS_TAG "TDSm"
#define LW_TDMS_INDEX_TAG "TDSh"
#define LW_TDMS_NO_DATA UINT32_MAX // in place of an object's index

enum {
    LW_TDMS_VERSION = 4713,
    LW_TDMS_LEAD_IN = 28,
    LW_TDMS_INDEX_BYTES = 20,
    LW_TDMS_MOST_BUFFERS = 64,
    LW_TDMS_LONGEST_TEXT = 4095, // of a path, and of a property that matters
};

enum lw_tdms_flag {
    LW_TDMS_METADATA = 0x02,
    LW_TDMS_NEW_LIST = 0x04,
    LW_TDMS_RAW_DATA = 0x08,
    LW_TDMS_INTERLEAVED = 0x20,
    LW_TDMS_BIG_ENDIAN = 0x40,
};

// What a channel has in each chunk.
struct lw_tdms_index {
    const struct lw_tdms_type *type; // NULL until one is stated
    int64_t values, bytes;
    uint32_t span; // in bytes, of all that makes one value

    // DAQmx stores rows of `width` bytes, which the channels of one buffer share.
    uint32_t width, column;
    uint8_t buffer, bit;
    bool is_daqmx, is_line;
};

struct lw_tdms_track {
    struct lw_tdms_index index;
    bool is_listed, has_data;
    int64_t before, samples;     // in earlier segments, and in this one
    int64_t offset, tail_offset; // of the first sample in a whole chunk, and in a last, short one
    int64_t stride;
};

struct lw_tdms_segment {
    int64_t start, data, end;
    uint32_t flags;
    int64_t chunk_bytes, chunks; // whole ones
    bool is_cut;                 // the file ends before it does
    bool is_uneven;              // it is complete, but its last chunk is not
};

// All that a walk knows at one segment.
struct lw_tdms_place {
    struct lw_tdms_segment segment;
    LW_LIST(struct lw_tdms_track) tracks; // by object
    LW_LIST(size_t) listed;               // objects, in the order of their data
};

// Zeroed, with the file and the catalog set, it stands before the first segment.
struct lw_tdms_walk {
    struct lw_tdms_place place;
    struct lw_tdms_catalog *catalog;
    bool is_first; // and so fills the catalog; a later walk allocates nothing
    struct lw_tdms_window window;
};

// Needs a segment to follow. What a crash left of a header gives a cut segment with no data.
bool lw_tdms_step(struct lw_tdms_walk *walk, struct lw_error *error);

static inline bool lw_tdms_at_end(const struct lw_tdms_walk *walk)
{
    return walk->place.segment.end == walk->window.file->size;
}

bool lw_tdms_is_swapped(uint32_t flags);

// Always false.
LW_PRINTF(4)
bool lw_tdms_damaged(const struct lw_tdms_walk *walk, int64_t position, struct lw_error *error,
                     const char *format, ...);

// Applies the metadata of the place's segment. For lw_tdms_step.
bool lw_tdms_read_metadata(struct lw_tdms_walk *walk, struct lw_error *error);
