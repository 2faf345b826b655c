// The images of a TIFF file: which pages belong together, and along what axes.
#pragma once

#include "io/formats/tiff/calibration.h"
#include "io/formats/tiff/page.h"
#include "io/formats/tiff/stack.h"

// The name that asks for a file's pages as a plain stack, whatever its description says.
#define LW_TIFF_PLAIN_PAGES "pages"

// A page where the chain of directories has it.
struct lw_tiff_place {
    uint64_t directory;
    struct lw_tiff_page page;
    bool is_reduced;                // it is marked as a preview or a mask
    const struct lw_error *failure; // why it cannot be read, or NULL
};

struct lw_tiff_chain {
    LW_LIST(struct lw_tiff_place) places;
    bool is_cut; // the file ends before its last page does
};

struct lw_tiff_image {
    const char *name;
    LW_LIST(const struct lw_tiff_place *) pages; // row-major in the stack; the last may be lacking
    struct lw_tiff_stack stack;                  // if it has a problem, there may be no pages
    const char *const *channels;                 // their names, or NULL
    const struct lw_imagej_calibration *calibration; // or NULL
    bool is_preview;                                 // it is read only if it is named
    bool is_cut;
};

struct lw_tiff_images {
    LW_LIST(struct lw_tiff_image) all; // at least one
};

// Starts at the first directory, and leaves any one current.
bool lw_tiff_find_images(struct lw_arena *arena, struct lw_tiff *tiff, bool heeds_description,
                         struct lw_tiff_images *images, struct lw_error *error);
