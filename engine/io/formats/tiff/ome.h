// OME-TIFF, whose first page describes images of slices, channels and times.
#pragma once

#include "io/formats/tiff/images.h"

// Adds the images that have planes in this file, whose `path` may be NULL. Adds none if the
// description is no OME-XML.
void lw_ome_find_images(struct lw_arena *arena, const char *description, const char *path,
                        const struct lw_tiff_chain *chain, struct lw_tiff_images *images);
