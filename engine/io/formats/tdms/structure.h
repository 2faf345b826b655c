// The objects and segments of a TDMS file, and how they are read and written.
#pragma once

#include "io/formats/support.h"

// values.c: TDMS's data types, and the copying of numbers out of a file's bytes.

enum {
    LW_TDMS_I32 = 3,
    LW_TDMS_F64 = 10,
    LW_TDMS_STRING = 0x20,
    LW_TDMS_TIMESTAMP = 0x44,
};

struct lw_tdms_type {
    uint32_t code;
    uint32_t size; // 0 if it has none, or none that is fixed
    enum lw_dtype dtype;
    const char *not_numbers; // what it holds if it has no dtype: "text"
    bool is_extended;        // it has 80 bits in place of each of the dtype's doubles
};

// NULL if there is none with this code. DAQmx has codes of its own.
const struct lw_tdms_type *lw_tdms_type(uint32_t code);
const struct lw_tdms_type *lw_tdms_daqmx_type(uint32_t code);
const struct lw_tdms_type *lw_tdms_type_for(enum lw_dtype dtype);

// LabVIEW's time: seconds since 1904 in UTC, and a fraction in units of 2^-64 s.
struct lw_tdms_time {
    int64_t seconds;
    uint64_t fraction;
};

// The date is unknown if it is too far from 1970. An unknown date has the time 0.
struct lw_date lw_tdms_date(struct lw_tdms_time time);
struct lw_tdms_time lw_tdms_time_of(struct lw_date date);

// Numbers in memory, as the file has them.
struct lw_tdms_stored {
    const char *bytes;
    int64_t stride;
    enum lw_dtype dtype;
    bool swapped, is_extended;
    bool is_line; // the value is one bit of the number
    uint8_t bit;
};

struct lw_number lw_tdms_number(const struct lw_tdms_stored *from);

// `dtype` is the stored one, f64 or c128.
void lw_tdms_copy(const struct lw_tdms_stored *from, int64_t count, enum lw_dtype dtype, char *into,
                  int64_t step);

// catalog.c: the objects of a TDMS file: the file itself, its groups and their channels.

struct lw_tdms_property {
    double number;     // NaN unless it is one
    const char *text;  // NULL unless it is text
    const char *shown; // the text as valid UTF-8; set by the catalog
};

// One of the numbers that a DAQmx channel takes from each row.
struct lw_tdms_input {
    const struct lw_tdms_type *type;
    uint32_t scale; // the number by which scales name it
    uint32_t shift; // in bytes, from the channel's first input in the row
};

struct lw_tdms_object {
    size_t id;
    const char *path;
    size_t path_length;
    const char *name; // NULL for the file
    struct lw_tdms_object *parent;
    LW_LIST(struct lw_tdms_object *) children;
    struct lw_names properties; // only those that bear on the values

    // These two are a channel's, or NULL. A group points to its channels' newest waveform.
    struct lw_tdms_waveform *waveform;
    struct lw_tdms_history *history; // NULL unless its scale or unit was set after some samples

    // What the whole file says of a channel.
    const struct lw_tdms_type *type;      // NULL if it never states one
    const char *problem;                  // why it cannot be read, or NULL
    LW_LIST(struct lw_tdms_input) inputs; // none unless it is DAQmx data
    uint32_t span;                        // the bytes that make one value, over all its inputs
    bool is_interleaved;
    int64_t length, chunks;
    int64_t most_in_a_segment;
};

// Start with {.arena = arena}.
struct lw_tdms_catalog {
    struct lw_arena *arena;
    LW_LIST(struct lw_tdms_object *) objects; // by id; the file comes first
    struct lw_names paths;
};

// The object with this path, made along with its parents if it is new. NULL if it is no path.
struct lw_tdms_object *lw_tdms_catalog_add(struct lw_tdms_catalog *catalog, const char *path);

// The path of a child, with any quote in its name doubled. `parent` is "" for the file.
const char *lw_tdms_path(struct lw_arena *arena, const char *parent, const char *name);

static inline bool lw_tdms_is_channel(const struct lw_tdms_object *object)
{
    return object->parent && object->parent->parent;
}

// Whether the object has this property with this value.
bool lw_tdms_property_is(const struct lw_tdms_object *object, const char *name,
                         struct lw_tdms_property value);

// Copies the name and the text.
void lw_tdms_property_set(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                          struct lw_tdms_property value);

// NULL, or NaN, if the object has no such property of that kind.
const char *lw_tdms_text_of(const struct lw_tdms_object *object, const char *name);
double lw_tdms_number_of(const struct lw_tdms_object *object, const char *name);

// cache.c: the part of a file that is in memory. It grows while reads are in order, so that small
// segments share a system call, and shrinks after a jump, so that large ones cost only a header.

enum {
    LW_TDMS_CACHE_BYTES = 64 * 1024
};

struct lw_tdms_cache {
    const struct lw_file *file;
    int64_t begin, end;
    char bytes[LW_TDMS_CACHE_BYTES];
};

bool lw_tdms_cache_move(struct lw_tdms_cache *cache, int64_t position, int64_t bytes,
                        struct lw_error *error);

static inline bool lw_tdms_cache_has(const struct lw_tdms_cache *cache, int64_t position,
                                     int64_t bytes)
{
    return cache->begin <= position && position + bytes <= cache->end;
}

// Returns the bytes, which must lie in the file and fit the cache. They are valid until the next
// call. NULL on failure.
static inline const char *lw_tdms_look(struct lw_tdms_cache *cache, int64_t position, int64_t bytes,
                                       struct lw_error *error)
{
    return lw_tdms_cache_has(cache, position, bytes) ||
                   lw_tdms_cache_move(cache, position, bytes, error)
               ? cache->bytes + (position - cache->begin)
               : NULL;
}

// walk.c: steps through a file's segments. A segment states only how it differs from the one
// before, so where its samples lie is known only to a walk that has come from the start, or from a
// checkpoint.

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
    uint32_t span; // the bytes that make one value, over all its inputs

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
    int64_t chunk_bytes, chunks; // `chunks` counts whole ones
    bool is_cut;                 // the file ends inside the segment
    bool is_uneven;              // it is complete, but its last chunk is not
};

// All that a walk knows at one segment.
struct lw_tdms_place {
    struct lw_tdms_segment segment;
    LW_LIST(struct lw_tdms_track) tracks; // by object
    LW_LIST(size_t) listed;               // objects, in the order of their data
};

// A zeroed walk, with the file and the catalog set, stands before the first segment.
struct lw_tdms_walk {
    struct lw_tdms_place place;
    struct lw_tdms_catalog *catalog;
    bool is_first; // the first walk fills the catalog; later ones allocate nothing
    struct lw_tdms_cache cache;
};

// Moves to the next segment, which must exist. What a crash left of a header gives a cut segment
// with no data.
bool lw_tdms_step(struct lw_tdms_walk *walk, struct lw_error *error);

static inline bool lw_tdms_at_end(const struct lw_tdms_walk *walk)
{
    return walk->place.segment.end == walk->cache.file->size;
}

bool lw_tdms_is_swapped(uint32_t flags);

// Reports damage at this position, and returns false.
LW_PRINTF(4)
bool lw_tdms_damaged(const struct lw_tdms_walk *walk, int64_t position, struct lw_error *error,
                     const char *format, ...);

// Applies the metadata of the place's segment. For lw_tdms_step.
bool lw_tdms_read_metadata(struct lw_tdms_walk *walk, struct lw_error *error);

// checkpoints.c: places from which a walk can resume, in bounded memory however many segments a
// file has. Some are spread evenly over the file, for a jump. The rest are recent, for the short
// way back to the next channel of a block or to the overlap of the next block.

enum {
    LW_TDMS_RECENT_CHECKPOINTS = 16
};

struct lw_tdms_checkpoints {
    struct lw_arena *arena;
    LW_LIST(struct lw_tdms_place *) spread;
    size_t spread_bytes;
    int64_t spacing; // in segments
    struct lw_tdms_place *recent[LW_TDMS_RECENT_CHECKPOINTS];
    size_t oldest;
};

// Freed with the arena.
struct lw_tdms_checkpoints *lw_tdms_checkpoints_create(struct lw_arena *arena);

// The first walk calls this at each segment, counted from 0.
void lw_tdms_checkpoints_offer(struct lw_tdms_checkpoints *checkpoints,
                               const struct lw_tdms_place *place, int64_t segment);

// Does nothing if there is no memory, since that costs only time.
void lw_tdms_checkpoints_remember(struct lw_tdms_checkpoints *checkpoints,
                                  const struct lw_tdms_place *place);

// Moves `place` as near to an object's sample as is known, and not past it. A place whose
// segment has no end, as after a failure, is not used.
void lw_tdms_checkpoints_seek(const struct lw_tdms_checkpoints *checkpoints, size_t object,
                              int64_t sample, struct lw_tdms_place *place);

// scan.c: the first walk through a TDMS file, which reads every header and no data.

struct lw_tdms {
    struct lw_tdms_catalog catalog;
    struct lw_tdms_checkpoints *checkpoints;
    int64_t segments, header_bytes;
    int64_t cut_at, uneven_at; // the start of the first such segment, or -1
    struct lw_tdms_walk walk;
};

// NULL on failure. The result has at least the file's own object.
struct lw_tdms *lw_tdms_scan(struct lw_arena *arena, const struct lw_file *file,
                             struct lw_error *error);

// encoder.c: TDMS's fields as little-endian bytes at the end of a file.

// Set `file` and `error` and zero the rest. With no file it only counts bytes.
struct lw_tdms_encoder {
    struct lw_file *file;
    struct lw_error *error;
    bool failed;  // after which it writes no more
    size_t total; // the bytes that it was given
    size_t held;
    char *buffer; // of LW_TDMS_BUFFER bytes
};

enum {
    LW_TDMS_BUFFER = 16 * 1024
};

void lw_tdms_put(struct lw_tdms_encoder *encoder, const void *bytes, size_t count);
void lw_tdms_put_u32(struct lw_tdms_encoder *encoder, uint32_t value);
void lw_tdms_put_u64(struct lw_tdms_encoder *encoder, uint64_t value);
void lw_tdms_put_text(struct lw_tdms_encoder *encoder, const char *text);

// A property. `type` says which member of the union is set.
struct lw_tdms_field {
    const char *name;
    uint32_t type;
    union {
        const char *text;
        double real;
        uint32_t word;
        struct lw_tdms_time time;
    };
};

// Puts the count of the fields, and then the fields.
void lw_tdms_put_fields(struct lw_tdms_encoder *encoder, const struct lw_tdms_field *fields,
                        size_t count);

// False if anything could not be written.
bool lw_tdms_flush(struct lw_tdms_encoder *encoder);

// writer.c: the state of a file that is being written.

struct lw_tdms_output {
    const struct lw_write_plan *plan;
    struct lw_file *file;
    struct lw_arena *arena;
    const char **paths; // of the channels
    struct lw_timeline timeline;
    int64_t chunk; // samples in a chunk, as the file last stated, or -1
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

// Gives the output the paths and the timeline of the file's channels. Needs the arena's guard.
bool lw_tdms_resume(struct lw_tdms_output *output, struct lw_error *error);

// Removes the .tdms_index beside a file that is about to change.
bool lw_tdms_drop_index(const char *path, struct lw_error *error);

extern const struct lw_writer lw_tdms_writer;
