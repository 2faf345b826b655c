// What OME-TIFF's XML says of a file's images, as it stands there.
#pragma once

#include <stdint.h>

#include "base/names.h"

// Arrays by dimension are in this order.
#define LW_OME_DIMENSIONS "ZCT"
enum {
    LW_OME_Z,
    LW_OME_C,
    LW_OME_T,
    LW_OME_RANK
};

// A TiffData: planes in a row, which are pages in a row of some file.
struct lw_ome_run {
    int64_t first[LW_OME_RANK];
    int64_t page, count;
    const char *uuid, *file; // NULL where they are not stated
};

// An annotation by which each step of a dimension holds so many of another, such as wavelengths.
struct lw_ome_modulo {
    int64_t size[LW_OME_RANK]; // or 0
};

// A number that is none is -1.
struct lw_ome_image {
    const char *name; // or NULL
    const char *order;
    int64_t size[LW_OME_RANK];
    int64_t samples;                // of a pixel, which count among the channels; 0 if not stated
    LW_LIST(const char *) channels; // their names, each of which may be NULL
    LW_LIST(struct lw_ome_run) runs;
    LW_LIST(const char *) annotations; // their IDs
};

struct lw_ome {
    const char *uuid;          // of this file, or NULL
    const char *metadata_file; // set if the images are described there
    const char *fault;         // of the XML, or NULL
    LW_LIST(struct lw_ome_image) images;
    struct lw_names modulos; // by ID
};

// NULL if the text is no OME-XML.
const struct lw_ome *lw_ome_parse(struct lw_arena *arena, const char *text);
