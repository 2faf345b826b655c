// Writes TIFF stacks. libtiff links a directory before it is complete and must be told at the start
// whether a file will pass 4 GiB. Here the pages of an item are written first, and one small write
// then joins them all to the file.
#pragma once

#include "io/formats/format.h"
#include "io/formats/tiff/directory.h"
#include "io/formats/tiff/stack.h"

struct lw_tiff_output {
    struct lw_file *file;
    struct lw_tiff_form form;
    struct lw_shape page;
    struct lw_tiff_stack stack; // of one item
    enum lw_tiff_kind kind;
    int64_t pages;
    int64_t kept; // of the latest items
};

bool lw_tiff_plan(struct lw_write_plan *plan, struct lw_error *error);
bool lw_tiff_create(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                    struct lw_error *error);
bool lw_tiff_add(void *state, const struct lw_items *items, struct lw_error *error);
int64_t lw_tiff_accepted(const void *state);
int64_t lw_tiff_length(const void *state);
