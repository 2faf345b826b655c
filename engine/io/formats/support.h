// What several formats share.
#pragma once

#include <string.h>

#include "io/formats/format.h"

// One number among a file's bytes, which need not be aligned. Inline, for loops over many.
union lw_word {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
};

static inline union lw_word lw_stored_word(const char *bytes, size_t size, bool swapped)
{
    union lw_word word = {.u64 = 0};
    memcpy(&word, bytes, size);
    if (swapped && size == 2)
        word.u16 = bswap_16(word.u16);
    else if (swapped && size == 4)
        word.u32 = bswap_32(word.u32);
    else if (swapped && size == 8)
        word.u64 = bswap_64(word.u64);
    return word;
}

// For a complex dtype it gives one part.
static inline double lw_stored_number(const char *bytes, enum lw_dtype dtype, bool swapped)
{
    switch (dtype) {
    case LW_I8:
        return lw_stored_word(bytes, 1, swapped).i8;
    case LW_U8:
        return lw_stored_word(bytes, 1, swapped).u8;
    case LW_I16:
        return lw_stored_word(bytes, 2, swapped).i16;
    case LW_U16:
        return lw_stored_word(bytes, 2, swapped).u16;
    case LW_I32:
        return lw_stored_word(bytes, 4, swapped).i32;
    case LW_U32:
        return lw_stored_word(bytes, 4, swapped).u32;
    case LW_I64:
        return (double)lw_stored_word(bytes, 8, swapped).i64;
    case LW_U64:
        return (double)lw_stored_word(bytes, 8, swapped).u64;
    case LW_F32:
    case LW_C64:
        return lw_stored_word(bytes, 4, swapped).f32;
    case LW_F64:
    case LW_C128:
        return lw_stored_word(bytes, 8, swapped).f64;
    case LW_BOOL:
        break;
    }
    return *bytes != 0;
}

// datasets.c: the choice among a file's datasets, whose names are paths such as "/run/volts".

// The part's name as messages show it, in valid UTF-8.
const char *lw_dataset_shown(struct lw_arena *arena, const struct lw_part *part);

// The name of the file's only dataset. NULL, with an error, unless there is just one.
const char *lw_dataset_only(struct lw_arena *arena, const struct lw_contents *contents,
                            const char *file_name, struct lw_error *error);

// Advice on what to set in place of a name that no dataset has.
const char *lw_dataset_suggestion(struct lw_arena *arena, const struct lw_contents *contents,
                                  const char *typed);

// channel_lookup.c: channels' names in sorted order, for finding many of them.

struct lw_channel_lookup {
    struct lw_strings sorted; // none if the channels have no names
    const int64_t *indices;   // the channel of each sorted name
    int64_t count;
};

// `names` may be NULL.
struct lw_channel_lookup lw_channel_lookup_of(struct lw_arena *arena, const char *const *names,
                                              int64_t count);

// How many channels have exactly this name. If any has, sets `first` to the lowest index.
size_t lw_channel_lookup_count(const struct lw_channel_lookup *lookup, const char *name,
                               int64_t *first);

// As lw_channel_index.
int64_t lw_channel_lookup_find(const struct lw_channel_lookup *lookup, const char *wanted);

// tiles.c: reads an array that can only be decoded a tile at a time. It keeps one layer of tiles
// across the axis along which the Read advances, and more only once it is asked to go back. So time
// is linear and memory flat in the length of that axis.

struct lw_tiled_array {
    struct lw_shape shape; // of the stored array, which is not empty
    int64_t tile[LW_MAX_RANK];
    int axis; // along which the Read advances
    size_t value_bytes;

    // Fills a row-major array in the shape of a tile. Values past the array's edges are not used.
    bool (*load)(void *state, const int64_t *corner, void *into, struct lw_error *error);
    void *state;
};

size_t lw_tile_bytes(const struct lw_tiled_array *tiling);

// The stored axis of the reader's array along which a Read with these options advances.
int lw_advancing_axis(const struct lw_reader *reader, const struct lw_read_options *options);

// Sets the reader's `read` and `state`. Nothing is loaded or allocated before the first read.
void lw_reader_use_tiles(struct lw_arena *arena, struct lw_reader *reader,
                         const struct lw_tiled_array *tiling);

// stamps.c: makes a timebase from a file's time stamps, telling jitter and rounding from pauses.

// `stamps` has one segment for each piece that states its start, its step or its centre, in order
// and from sample 0; a `start` of NaN follows on from the piece before. Stamps were rounded to
// `resolution`, which may be 0. Pieces that follow on are merged.
struct lw_timebase *lw_timebase_of_stamps(struct lw_arena *arena, const struct lw_segment *stamps,
                                          size_t count, double resolution, const char *unit);

// Guesses the resolution of stamps in seconds, for a file that states none. 0 if not rounded.
double lw_stamps_resolution(const struct lw_segment *stamps, size_t count);

// The timebase of `length` samples with exact stamps, as Labwire writes them. A start in hertz
// includes the centre. A step of 0 marks uneven steps, where each sample has a stamp of its own.
struct lw_timebase *lw_timebase_of_exact_stamps(struct lw_arena *arena,
                                                const struct lw_segment *stamps, size_t count,
                                                int64_t length, const char *unit);

// The timebase of one or more coordinates. It keeps them if uneven, so they must be in the arena.
struct lw_timebase *lw_timebase_of_list(struct lw_arena *arena, const double *coordinates,
                                        int64_t count, const char *unit);

// As lw_axis_over, but frequencies in the order of a complex transform become its bins again.
struct lw_axis *lw_axis_of_file(struct lw_arena *arena, const struct lw_timebase *base,
                                int64_t length);

// Whether `later` goes on from `earlier` with the same step and centre, within rounding.
bool lw_segment_follows(const struct lw_segment *earlier, const struct lw_segment *later);

// timeline.c: the coordinates of the growing axis of a file that is being written. It cuts the
// items into runs of even steps, and says for each run whether the file must state its start.

// Start with lw_timeline_begin. A copy serves to roll back after a failure.
struct lw_timeline {
    const struct lw_axis *axis; // of the items; NULL if the file is given no coordinates
    struct lw_date epoch;       // of the file's coordinate 0
    int64_t length;             // of the file so far
    struct lw_segment latest;   // the file's last segment, if it has a length
    bool must_restate;          // the next run needs a stamp even if it follows on
    bool takes_any_step;        // appended items may change the step

    bool is_placed; // `shift` is known
    double shift;   // from the items' coordinates to the file's
};

// Whole items, or a part of one.
struct lw_even_run {
    int64_t offset, count;   // in samples, from the start of the first item
    struct lw_segment stamp; // as lw_timebase_of_exact_stamps takes it
    struct lw_date date;     // of its first sample
    bool follows_on;         // so the file needs no stamp for it
};

// For a file with no samples. `axis` need not have coordinates.
struct lw_timeline lw_timeline_begin(const struct lw_axis *axis);

// Continues a file that holds `length` samples along `held`. Returns why the items cannot follow
// them, such as "has another rate", or NULL.
const char *lw_timeline_resume(struct lw_timeline *timeline, const struct lw_axis *held,
                               int64_t length);

// Returns the run that starts at this offset, and advances past it.
struct lw_even_run lw_timeline_next(struct lw_timeline *timeline, const struct lw_items *items,
                                    int64_t offset);

// The step that all of the plan's items share along this axis, or 0 if there is no single one.
double lw_plan_step(const struct lw_write_plan *plan, const struct lw_axis *axis);

// The unit of a channel, or NULL. All axes but the last count as one axis of channels.
const char *lw_plan_channel_unit(const struct lw_write_plan *plan, int64_t channel);

// sparse.c: reads a sparse matrix as a dense one, while holding only its entries.

struct lw_sparse_entry {
    int64_t row, column; // from 0
    struct lw_number value;
};

struct lw_sparse {
    int64_t rows, columns;
    enum lw_dtype dtype;
    LW_LIST(struct lw_sparse_entry) entries; // in any order; those in one place are summed
};

// Fills the reader, for as long as `sparse` lives. False if the shape is impossible or an entry
// lies outside it.
bool lw_reader_use_sparse(struct lw_reader *reader, struct lw_sparse *sparse);

// hdf5/signature.c: tells an HDF5 file from any other, without libhdf5.

bool lw_hdf5_has_signature(const struct lw_file *file);
