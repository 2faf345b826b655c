// How ImageJ and tifffile arrange pages along several axes, as the first page's description tells.
#pragma once

#include "base/array.h"

struct lw_tiff_stack {
    struct lw_shape axes; // before those of a page; of rank 0 if nothing is told
    bool is_one_page; // only the first page may have a directory, and the others follow its data
    bool is_series;   // tifffile's: later pages may start others, with descriptions of their own
    char letters[LW_MAX_RANK +
                 1];     // of the axes, where told: T for time, Z for slices, C for channels
    const char *problem; // "has ...": why the axes are not known, or NULL
};

// Adds an axis that varies faster than the others. One of 1 is none.
void lw_tiff_stack_add(struct lw_tiff_stack *stack, char letter, int64_t extent);

bool lw_tiff_is_imagej(const char *description);

struct lw_tiff_stack lw_tiff_stack_of(const char *description, const struct lw_shape *page);

// The stack's axes after its first.
struct lw_shape lw_tiff_stack_inner(const struct lw_tiff_stack *stack);

// Shortens a stack that lacks its last pages to whole steps of its axes. Gives the pages in those.
int64_t lw_tiff_stack_cut(struct lw_tiff_stack *stack, int64_t pages);

// The shape of so many pages. The stack's first axis follows their count; if they do not fill the
// others, they are a plain stack.
struct lw_shape lw_tiff_stack_shape(const struct lw_tiff_stack *stack, int64_t pages,
                                    const struct lw_shape *page);
