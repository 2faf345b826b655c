// What a file format provides. A format knows its headers and where its numbers are. Blocks,
// channels, decoding and partial files are the same for every format, and engine/io does them.
//
// A failure with LW_CODE_BAD_ARGUMENT is the graph's fault, and any other is the file's.
#pragma once

#include "io/input.h"
#include "io/storage.h"

enum {
    LW_DEFLATE_BEST_RATIO = 1032 // zlib never makes more of a byte, so a claim of more is damage
};

// What a Read asks of a format.
struct lw_read_options {
    int64_t block, frames; // at most one is not 0
    bool pads;             // bytes of zero will be added, and must stand for the value 0
    bool samples_first;    // the Read will make the first axis the last
    double rate;           // that the Read will give the samples, or 0

    bool has_stored;
    int stored; // among lw_stored_choices
    int big_endian;
    int64_t offset;
    int64_t interleaved;
    struct lw_shape shape; // of rank 0 if not given
    bool prefixed;

    // NULL, or no items, where the graph leaves them out.
    struct lw_strings channels; // a format that keeps only these sets `has_picked`
    const char *group, *dataset;
    const char *separator, *decimal, *time;
    int64_t skip;
    int date_order;        // an enum lw_date_order
    bool starts_with_time; // set by LVM for a file that it leaves to CSV
};

// A file as one dense array of stored numbers. It lives in an arena.
struct lw_reader {
    const char *name;      // of the file, for messages
    struct lw_array array; // as a Read gives it by default
    struct lw_storage storage;
    int64_t spare_bytes;         // after the array, too few to lengthen it
    const char *damage;          // what is wrong with a file that can be read all the same, or NULL
    LW_LIST(const char *) notes; // what was guessed about the file
    const char *companion;       // the path of a second file that is read, or NULL

    // If set, the slowest stored axis has one index for each record, and its extent is unknown.
    struct lw_pipe *pipe;

    // Copies whole values, or fails. `position` counts bytes of the dense array.
    bool (*read)(void *state, int64_t position, size_t bytes, void *into, struct lw_error *error);
    void *state;
    bool has_picked;   // it gives just the `channels` of the options, in their order
    bool may_be_empty; // it holds an array of any shape, and not a recording
    bool concurrent;   // `read` may run in several threads at once
    bool is_scaled;    // `read` gives floats that the file's scale has made of its numbers

    bool is_image;          // its rows count as channels only if it is one grey page
    int image_channel_axis; // -1 if it has none
};

// Sets `read`, `state` and `concurrent` for numbers that lie densely in the file from `start` on.
void lw_reader_use_file(struct lw_arena *arena, struct lw_reader *reader,
                        const struct lw_file *file, int64_t start);

// The axis that has the channels, or a negative number. Unless the file tells, it is the
// second-last.
int lw_reader_channel_axis(const struct lw_reader *reader);

// Adds to `damage`, which a run reports as a warning.
LW_PRINTF(3)
void lw_reader_warn(struct lw_arena *arena, struct lw_reader *reader, const char *format, ...);

// Adds to `notes`, which are shown when the graph is checked.
LW_PRINTF(3)
void lw_reader_note(struct lw_arena *arena, struct lw_reader *reader, const char *format, ...);

// A channel as the file has it, whether or not it can be read with its neighbours.
struct lw_channel {
    const char *name;
    const char *unit;    // or NULL
    const char *problem; // why it cannot be read, or NULL
    enum lw_dtype dtype;
    int64_t length;
    double rate; // or 0
};

// A group or a dataset.
struct lw_part {
    const char *name;                    // NULL in a format that has no parts
    LW_LIST(struct lw_channel) channels; // may be left empty if they cannot differ

    // For a part without channels, `list` may set one of these, if opening it anew would be slow.
    const struct lw_array *array;
    const char *problem;
};

// Takes the array of the reader that has opened the part, or if that is NULL the error's message.
void lw_part_describe(struct lw_arena *arena, struct lw_part *part, const struct lw_reader *reader,
                      const struct lw_error *error);

struct lw_contents {
    const char *key; // that chooses a part: "group", "dataset" or NULL
    LW_LIST(struct lw_part) parts;
};

// The column that a Write adds to a table.
enum lw_time_column {
    LW_TIME_NONE,
    LW_TIME_SECONDS,
    LW_TIME_UTC
};

// What a Write will store. The file is items joined along one axis.
struct lw_write_plan {
    struct lw_array item; // has the new first axis, of extent 1, when items are stacked
    bool stacked;
    bool joined; // along the last axis, and otherwise along the first
    struct lw_storage storage;
    bool has_stored;  // the graph chose the storage
    const char *path; // as the graph has it, for its extension
    bool appends;     // the file may hold items already
    bool one_item;    // each file is given a single item: outside a loop, or with numbered paths
    bool runs_on;     // the joined axis counts the items that are written, and not the iterations
    enum lw_time_column time;
};

// Items of iterations in a row, back to back. Iterations may be left out between two calls. Joined
// items follow each other in time only if their last axis is along a stream; any other has the same
// coordinates in each.
struct lw_items {
    int64_t first, count;
    int64_t place; // the iteration in which the first one's axes are to be read

    // The extent of each item, along the last axis if they are joined or short, and otherwise along
    // the first. A short item comes alone, and is dense in that smaller shape.
    int64_t length;
    bool is_short;

    size_t item_bytes;
    const void *data;

    int64_t kept; // starts at 0; a writer that fails sets it to how many of the items stay
};

// When a file is given the write mark that file.h describes.
enum lw_marking {
    LW_MARK_NEVER,
    LW_MARK_ONCE,      // the file counts its items, but a power cut may leave fewer
    LW_MARK_EACH_WRITE // the file does not tell what a kill has left unfinished
};

struct lw_writer {
    // Completes the plan's storage, or says why the format cannot hold these items.
    bool (*plan)(struct lw_write_plan *plan, struct lw_error *error);

    // Makes an empty file a valid one of no items. For any other file it only checks that items can
    // be added and disowns what a killed run did not finish, and it writes nothing. `state` is
    // zeroed; `close` follows even on failure.
    bool (*open)(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                 struct lw_error *error);

    // Leaves a valid file of whole items, also on failure.
    bool (*add)(void *state, struct lw_items *items, struct lw_error *error);

    // After `open`: what the file holds along the axis that grows. NULL if the size tells that.
    int64_t (*length)(const void *state);

    // Set if an item is text, of so many lines.
    int64_t (*item_lines)(const struct lw_write_plan *plan);

    // Finishes the file and frees what `open` took. Called after a failure too. May be NULL.
    bool (*close)(void *state, struct lw_error *error);
    size_t state_size;

    // Removes what other programs keep beside the file at `path`, which is about to change. May be
    // NULL.
    bool (*drop_index)(const char *path, struct lw_error *error);

    // Set if it writes a pair of files. Whichever the graph names, `file` has the first extension
    // and `file->companion` the second.
    const char *pair[2];

    enum lw_marking marking;
    bool adds_singly; // `add` never sets `kept`, so a loop gives it one item at a time
    bool always_joins;
    bool joins_short, stacks_short; // it takes items that are short along their last axis
    bool needs_even_steps;          // it states one rate, and cannot show a pause
    bool has_time_column;
    bool streams; // never goes back, and so can write straight to a pipe
};

// The code that reads and writes a format. registry.h has its name, extensions and keys.
struct lw_codec {
    // Whether the format can read a pipe as the data comes. NULL for never.
    bool (*streams)(const struct lw_read_options *options);

    // Fills a zeroed reader. `file` is sequential only if the format streams, and then not open.
    // It stays open as long as the arena, to which a library's handles go with lw_arena_defer.
    bool (*open)(struct lw_arena *arena, const struct lw_file *file,
                 const struct lw_read_options *options, struct lw_reader *reader,
                 struct lw_error *error);

    // Lists what a file holds, also one that `open` finds ambiguous. NULL if `open` tells it all.
    bool (*list)(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error);

    const struct lw_writer *writer; // NULL if the format can only be read
};

extern const struct lw_codec lw_npy_codec, lw_raw_codec, lw_csv_codec, lw_lvm_codec, lw_tdms_codec,
    lw_sigmf_codec, lw_mat_codec;

#define LW_INSTEAD_OF_MAT "a .h5 file, which MATLAB reads with h5read(NAME, '/data')"

// The axis along which the file grows, and the bytes of one item.
int lw_plan_axis(const struct lw_write_plan *plan);
size_t lw_plan_item_bytes(const struct lw_write_plan *plan);

// Labels the last axis as time.
void lw_label_time(struct lw_arena *arena, struct lw_array *array, double start, double rate);

// Labels the channels' axis of `reader->array`, or gives the array the unit that all channels
// share. Either list may be NULL, and a unit may be NULL or empty. They must be in the arena.
void lw_label_channels(struct lw_arena *arena, struct lw_reader *reader, const char *const *names,
                       const char *const *units);

// The index of the channel with this name, or this number, or this name before a unit; else -1.
// `names` may be NULL.
int64_t lw_channel_index(const char *const *names, int64_t count, const char *wanted);
