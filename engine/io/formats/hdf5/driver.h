// An HDF5 file on one of our files, through a driver that makes changes safe.
//
// The library overwrites its metadata in any order, and cannot close a file after a write has
// failed. So the driver holds back changes to old metadata until a commit, and keeps a failure to
// itself, dropping all writes from then on. At any moment the file holds what the last commit left.
#pragma once

#include "io/file.h"
#include "io/formats/hdf5/library.h"

enum lw_hdf5_mode {
    LW_HDF5_READ,
    LW_HDF5_CREATE,
    LW_HDF5_UPDATE
};

// Must not move while it is open.
struct lw_hdf5_file {
    hid_t id;              // positive while it is open
    struct lw_file *file;  // NULL once it is closed
    uint64_t damaged_heap; // the byte at which one should start whose text was passed over, or 0

    // The rest is private.
    hid_t driver;
    int64_t committed_size;
    struct lw_hdf5_change *changes;
    struct lw_error failure; // of a transfer, if it has a code
};

// lw_hdf5_close follows even on failure.
bool lw_hdf5_open(struct lw_hdf5_file *hdf5, struct lw_file *file, enum lw_hdf5_mode mode,
                  struct lw_error *error);

// Makes all that was done to the file part of it.
bool lw_hdf5_commit(struct lw_hdf5_file *hdf5, struct lw_error *error);

// Explains the failure of the library's latest call, and gives up whatever is not committed.
// `action` is "read" or "write".
bool lw_hdf5_fail(struct lw_hdf5_file *hdf5, const char *action, struct lw_error *error);

// Whether a transfer has failed, even if the library made nothing of that.
static inline bool lw_hdf5_has_failed(const struct lw_hdf5_file *hdf5)
{
    return hdf5->failure.code != 0;
}

// As lw_hdf5_fail, for a call that read `what`, a part of the file. The rest can still be read.
bool lw_hdf5_fail_to_read(struct lw_hdf5_file *hdf5, const char *what, struct lw_error *error);

// Closes the file's objects too. Takes one that is zeroed or closed.
bool lw_hdf5_close(struct lw_hdf5_file *hdf5, struct lw_error *error);
