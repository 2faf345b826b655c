// What the kernels of maps and folds share. In their source, i0, i1, ... are an element's place
// along the layout's axes and n0, n1, ... their extents.
#pragma once

#include "codegen/layout.h"

struct lw_emitter {
    struct lw_strbuf source;
    const struct lw_op *map;
    struct lw_layout layout;
};

// All that the kernel's function uses: the prelude, index_t and `element`.
void lw_emitter_add_preamble(struct lw_emitter *emitter);

// Opens the kernel's function and defines the extents.
void lw_emitter_add_entry(struct lw_emitter *emitter, const char *output_type);

// Defines the place along the axes from `first` up to `end`, using up the row-major index `rest`.
void lw_emitter_add_place(struct lw_emitter *emitter, int first, int end);

// The call of `element` at the place. A staged input is read at `cell` of its tile.
void lw_emitter_add_element(struct lw_emitter *emitter);

// The walk's value at the place.
const char *lw_emitter_affine(const struct lw_emitter *emitter, const struct lw_affine *affine);

// The kernel of a map with a fold. Takes a writer with no text yet.
struct lw_kernel lw_emitter_fold(struct lw_emitter *emitter);
