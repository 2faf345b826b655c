// SigMF recordings: JSON in NAME.sigmf-meta, beside interleaved samples in NAME.sigmf-data.
#pragma once

#include "io/formats/support.h"

#define LW_SIGMF_META ".sigmf-meta"
#define LW_SIGMF_DATA ".sigmf-data"

// A SigMF capture: the metadata that holds from one sample on.
struct lw_sigmf_capture {
    int64_t first_sample;
    int64_t global_index; // or -1
    struct lw_date date;
    double centre;      // or 0
    double start, step; // in seconds, as Labwire states them, or NaN
};

// A stretch of samples that follows a capture's header bytes.
struct lw_sigmf_stretch {
    int64_t first_sample;
    int64_t skipped_bytes; // the header bytes of this stretch and all before it
};

struct lw_sigmf {
    struct lw_storage storage;
    int64_t channels;
    double rate;              // or 0
    double start;             // in seconds
    const char *const *names; // of the channels, or NULL
    const char *const *units; // of the channels, or NULL; any may be NULL
    const char *unit;         // of them all, or NULL
    const char *dataset;      // the name of the data file, if it is not the usual one
    int64_t trailing_bytes;
    int64_t first_number; // the sample number from which the file's captures count
    bool has_checksum;
    LW_LIST(struct lw_sigmf_capture) captures;  // in order; at least one
    LW_LIST(struct lw_sigmf_stretch) stretches; // in order; the first starts at sample 0
};

// "ci16_le", or empty if SigMF has no such numbers.
struct lw_phrase lw_sigmf_datatype(const struct lw_storage *storage);

// The metadata as JSON, which the caller releases. NULL on failure. `flags` are Jansson's.
struct json_t *lw_sigmf_parse(const struct lw_file *meta, size_t flags, struct lw_error *error);

// Allocates, and so needs the arena's guard.
bool lw_sigmf_load(struct lw_arena *arena, const struct lw_file *meta, struct lw_sigmf *sigmf,
                   struct lw_error *error);

// The core:global_index of the first sample.
int64_t lw_sigmf_global_index(const struct lw_sigmf *sigmf);

// The times of `length` samples, or NULL if they have none. `rate`, which may be 0, is used if the
// file states none.
const struct lw_axis *lw_sigmf_axis(struct lw_arena *arena, const struct lw_sigmf *sigmf,
                                    double rate, int64_t length);

// Adds captures to metadata, which stays valid JSON at every moment.
struct lw_sigmf_editor {
    struct lw_file *meta;
    int64_t first_number;
    bool has_rate;
    double start;           // of the recording
    int64_t global_index;   // of its first sample
    int64_t room, room_end; // blank bytes after the last capture; both 0 if there are none
};

// Writes the storage, channels, rate, names and units to an empty file.
bool lw_sigmf_save(struct lw_file *meta, const struct lw_sigmf *sigmf, struct lw_error *error);

// If the file has no room and is rewritten, captures that start at or after this one are dropped.
bool lw_sigmf_add_capture(struct lw_sigmf_editor *editor, const struct lw_even_run *run,
                          struct lw_error *error);

// Removes the blank room, and the captures that `length` samples do not reach.
bool lw_sigmf_tidy(struct lw_sigmf_editor *editor, int64_t length, struct lw_error *error);

extern const struct lw_writer lw_sigmf_writer;
