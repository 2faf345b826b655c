// libtiff reading one of our files, with its messages caught.
#pragma once

#include <tiffio.h>

#include "base/text.h"
#include "io/file.h"

// Must not move while it is open.
struct lw_tiff {
    TIFF *handle;
    const struct lw_file *file;
    uint64_t position;
    struct lw_phrase complaint; // libtiff's first since this was last emptied
};

// Leaves the first directory current.
bool lw_tiff_open(struct lw_tiff *tiff, const struct lw_file *file, struct lw_error *error);

// Takes one that is zeroed or failed to open.
void lw_tiff_close(void *tiff);

// Fails with the complaint. Pages count from 0.
bool lw_tiff_fail(const struct lw_tiff *tiff, int64_t page, struct lw_error *error);
