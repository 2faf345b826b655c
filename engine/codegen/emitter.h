// What the kernels of maps and folds share. In their source, i0, i1, ... are an element's place
// along the layout's axes and n0, n1, ... their extents.
#pragma once

#include "codegen/layout.h"

struct lw_writer {
    struct lw_buffer source;
    const struct lw_op *map;
    struct lw_layout layout;
};

// All that the kernel's function uses: the prelude, index_t and `element`.
void lw_writer_add_preamble(struct lw_writer *writer);

// Opens the kernel's function and defines the extents.
void lw_writer_add_entry(struct lw_writer *writer, const char *output_type);

// Defines the place along the axes from `first` up to `end`, using up the row-major index `rest`.
void lw_writer_add_place(struct lw_writer *writer, int first, int end);

// The call of `element` at the place. A staged input is read at `cell` of its tile.
void lw_writer_add_element(struct lw_writer *writer);

// The walk's value at the place.
const char *lw_writer_walk(const struct lw_writer *writer, const struct lw_walk *walk);

// The kernel of a map with a fold. Takes a writer with no text yet.
struct lw_kernel lw_writer_fold(struct lw_writer *writer);
