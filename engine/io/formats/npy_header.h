// The header of a NumPy file: a magic string, a version, a length and a Python dictionary.
#pragma once

#include "io/file.h"
#include "io/storage.h"

#define LW_NPY_MAGIC "\x93NUMPY"

struct lw_npy_header {
    struct lw_storage storage;
    struct lw_shape shape;
    int64_t text_start, data_start; // the dictionary and its padding lie between these
    bool is_cut;                    // the dictionary promises more than the file has
};

// Fails too if the file has less data than the header promises, unless a run left it unfinished.
bool lw_npy_header_read(const struct lw_file *file, struct lw_npy_header *header,
                        struct lw_error *error);

// Starts an empty file, with room for any one extent to grow, and sets the header's positions.
bool lw_npy_header_create(struct lw_file *file, struct lw_npy_header *header,
                          struct lw_error *error);

// Whether the dictionary fits the room that the file has for it.
bool lw_npy_header_fits(const struct lw_npy_header *header);

// Replaces the dictionary, which must fit, in one write.
bool lw_npy_header_update(struct lw_file *file, const struct lw_npy_header *header,
                          struct lw_error *error);
