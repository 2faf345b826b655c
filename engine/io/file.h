// An open file, pipe or device, and the transfers that formats are built from.
#pragma once

#include "base/arena.h"
#include "base/cancel.h"
#include "os/path.h"

struct lw_file {
    const char *name; // as messages show it
    const char *path; // for a library that reopens the file; NULL for a pipe or a standard stream
    int descriptor;
    bool sequential; // cannot seek, so only lw_file_append can write it
    int64_t start;   // where position 0 lies: standard input may be part way through a file
    int64_t size;
    bool has_excess;           // there are bytes past `size`, which are to be dropped
    bool was_interrupted;      // it ends inside a write that a killed run began
    bool marks_writes;         // each write is first described in a write mark
    int64_t marked_end;        // where the write in the write mark ends
    struct lw_file *companion; // the second file, for a writer that makes a pair
    struct lw_output *output;  // for a companion, the output that owns it

    // After a stop request, a write gives up on a pipe that stays full. May be NULL.
    const struct lw_cancel *stop;
};

// Whether the path is "-", which stands for standard input or output.
bool lw_path_is_standard(const char *path);
bool lw_path_is_standard_output(const char *path); // "-", or the system's name for it

// Whether the path names a regular file or nothing, rather than a pipe or a device.
bool lw_path_is_plain(const char *path);

// A hint to add to a message if the path needed a shell to expand it; otherwise "".
const char *lw_path_pitfall(const char *path);

// Opens a nameless file in the temporary folder, to hold a seekable copy of a pipe's data.
bool lw_file_open_temporary(struct lw_file *file, struct lw_error *error);

// Does nothing if the file is closed already.
void lw_file_close(struct lw_file *file);

// Fails unless every byte is there. Safe in several threads at once.
bool lw_file_read(const struct lw_file *file, int64_t position, size_t bytes, void *into,
                  struct lw_error *error);

// No write raises SIGPIPE or SIGXFSZ. Even on failure, `size` covers what was written.
bool lw_file_write(struct lw_file *file, int64_t position, size_t bytes, const void *from,
                   struct lw_error *error);

// Adds `count` items at the end. On failure, `kept` of them stay and no part of another.
bool lw_file_append(struct lw_file *file, int64_t count, size_t item_bytes, const void *from,
                    int64_t *kept, struct lw_error *error);

// Appends to `into` the bytes of `from` that lie past the size of `into`.
bool lw_file_copy(struct lw_file *into, const struct lw_file *from, struct lw_error *error);

// Treats the bytes past `size` as no part of the file. They stay on the disk until a trim.
void lw_file_disown(struct lw_file *file, int64_t size);
bool lw_file_trim(struct lw_file *file, struct lw_error *error);

// Disowns and trims. What cannot be dropped now is left to a later trim.
void lw_file_truncate(struct lw_file *file, int64_t size);

// write_mark.c: a kill can cut a write short, and a file with no count in it does not show that. So
// an extended attribute, the write mark, describes each write to such a file before it starts. A
// later run drops a part of an item only if the file is exactly as a kill in that write would have
// left it.

enum {
    // Linux ends a killed write only at a multiple of this in the file.
    LW_TEAR_BYTES = 4096
};

// Items of one size that are about to be written.
struct lw_marked_write {
    int64_t start, end;
    int64_t item_bytes;
};

// Does nothing unless the file `marks_writes` and its file system has extended attributes.
void lw_write_mark_set(struct lw_file *file, struct lw_marked_write range);
void lw_write_mark_clear(const struct lw_file *file);

// Whether a run is adding to the file, or was killed while it did.
bool lw_write_mark_exists(const struct lw_file *file);

// If the file ends within its marked write, sets `was_interrupted` and disowns a torn item.
void lw_write_mark_recover(struct lw_file *file);

// A hash of the bytes just before a position, which an edit that moves them changes.
uint64_t lw_file_fingerprint(const struct lw_file *file, int64_t position);
