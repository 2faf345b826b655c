// Open files, pipes and devices, each known by a descriptor that child processes do not inherit.
// A function that fails gives false or -1, and sets errno.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "os/libc.h"

// The descriptors of the standard streams.
enum {
    LW_STDIN,
    LW_STDOUT,
    LW_STDERR
};

enum lw_file_kind {
    LW_FILE_REGULAR,
    LW_FILE_FOLDER,
    LW_FILE_PIPE,
    LW_FILE_DISK,   // a whole disk, or a partition
    LW_FILE_DEVICE, // a stream of bytes, such as a terminal
    LW_FILE_OTHER,
};

struct lw_stat {
    enum lw_file_kind kind;
    int64_t size;
    int64_t modified;       // in seconds
    uint64_t volume, index; // the pair identifies a file under any of its names
    bool is_deleted;        // it is open, and has no name left

    unsigned owner, permissions; // used only within engine/os
};

bool lw_fd_stat(int descriptor, struct lw_stat *status);

// lw_path_stat follows a link at the end of the path, and lw_link_stat describes the link itself.
bool lw_path_stat(const char *path, struct lw_stat *status);
bool lw_link_stat(const char *path, struct lw_stat *status);

static inline bool lw_is_same_file(const struct lw_stat *a, const struct lw_stat *b)
{
    return a->volume == b->volume && a->index == b->index;
}

// Opening

// A pipe or a device that is opened to read or to send never blocks: see lw_fd_wait.
enum lw_open_mode {
    LW_OPEN_READ,
    LW_OPEN_SEND,      // to write to a pipe or a device; ENXIO while a pipe has no reader
    LW_OPEN_UPDATE,    // to read and write a file that exists
    LW_OPEN_NEW,       // to read and write a file that it creates; EEXIST if the name is taken
    LW_OPEN_OVERWRITE, // to write a file that it creates if need be, and does not empty
};

// Safe in a signal handler.
int lw_fd_open(const char *path, enum lw_open_mode mode);

// Opens standard output as LW_OPEN_SEND would, with no effect on other writers to it.
int lw_fd_open_standard_output(void);

// Creates a file for its owner alone, at `path` with the "XXXXXX" at its end replaced.
int lw_fd_open_unique(char *path);

// Creates a file in lw_temporary_folder that vanishes when closed. `path` is set, for messages.
int lw_fd_open_temporary(char path[static PATH_MAX]);

// Creates a file in `folder` that vanishes when closed, unless lw_fd_link has given it a name. It
// fails on file systems such as NFS and FAT.
int lw_fd_open_nameless(const char *folder);
bool lw_fd_link(int descriptor, const char *path);

int lw_fd_duplicate(int descriptor);
bool lw_fd_close(int descriptor);

// A path by which a library can open the same file again, even a nameless one.
struct lw_fd_path {
    char text[32];
};
struct lw_fd_path lw_fd_path(int descriptor);

// As fopen. The mode has at most four letters.
FILE *lw_fopen(const char *path, const char *mode);

// Transfers

// One read, of at most `bytes`, from the descriptor's own position. Gives how many came, which is 0
// at the end. EAGAIN and EINTR mean that none have come yet.
int64_t lw_fd_read(int descriptor, size_t bytes, void *into);

// As lw_fd_read, from any position in a file. Safe in several threads at once.
int64_t lw_fd_read_at(int descriptor, int64_t position, size_t bytes, void *into);

// As lw_fd_read, from the start of a file that is not open.
int64_t lw_path_read(const char *path, size_t bytes, void *into);

// Writes at `position`, or at the descriptor's own if that is NULL, and gives how many bytes were
// written. If that is not all, errno says why; no failure raises a signal. While a pipe is full it
// calls `await_room`, and fails with ECANCELED if that gives false or is NULL.
size_t lw_fd_write(int descriptor, const int64_t *position, size_t bytes, const void *from,
                   bool (*await_room)(const void *context), const void *context);

// The descriptor's own position. It fails for a pipe, which has none.
int64_t lw_fd_position(int descriptor);

// Moves the position to the end, and gives the file's length. It is quicker than lw_fd_stat.
int64_t lw_fd_seek_end(int descriptor);

// EINVAL for a device, which has no length to set.
bool lw_fd_truncate(int descriptor, int64_t size);

// Returns when all that was written is on the disk.
bool lw_fd_sync(int descriptor);

// Waiting

enum lw_fd_event {
    LW_READABLE,
    LW_WRITABLE
};

enum lw_wait_result {
    LW_WAIT_READY, // also at the end of a pipe, on its failure, and after a wake-up
    LW_WAIT_TIMED_OUT,
    LW_WAIT_FAILED, // EINTR if a signal's handler ran
};

// A wake-up is a descriptor that ends every wait on it, from the moment that it is raised.
int lw_wakeup_open(void);

// Safe in any thread and in a signal handler.
void lw_wakeup_raise(int wakeup);

// Waits for at most `seconds`, which may be INFINITY. Either descriptor may be -1, for none.
enum lw_wait_result lw_fd_wait(int descriptor, enum lw_fd_event event, int wakeup, double seconds);

// Properties

enum lw_file_lock {
    LW_LOCK_SHARED,
    LW_LOCK_EXCLUSIVE
};

// Takes an advisory lock until the file is closed. False only if another lock stands in the way, so
// a file system that has no locks refuses nothing.
bool lw_fd_try_lock(int descriptor, enum lw_file_lock lock);

// The functions below do nothing where the file system does not support them.

void lw_fd_copy_permissions(int descriptor, const struct lw_stat *from);

// Sets `modified` to now.
void lw_fd_touch(int descriptor);

// Extended attributes are small values that a file keeps beside its bytes. This macro makes an
// attribute's full name.
#define LW_ATTRIBUTE(name) "user.labwire." name

// Gives the value's size. If `bytes` is 0 nothing is read.
int64_t lw_fd_get_attribute(int descriptor, const char *name, size_t bytes, void *into);
void lw_fd_set_attribute(int descriptor, const char *name, size_t bytes, const void *from);
void lw_fd_remove_attribute(int descriptor, const char *name);
void lw_path_remove_attribute(const char *path, const char *name);
