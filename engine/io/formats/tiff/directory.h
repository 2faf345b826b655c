// The layout of the TIFF files that we write, in this machine's byte order:
//
//     header, description, then for each page: classic directory, BigTIFF directory, pixels
//
// Both chains of directories are kept up, so a file becomes BigTIFF by a change of its header.
#pragma once

#include <stdint.h>

#include "base/dtype.h"

enum {
    LW_TIFF_HEADER_BYTES = 16,
    LW_TIFF_DESCRIPTION_BYTES = 240,
    LW_TIFF_DIRECTORIES_BYTES = 640,
};

enum lw_tiff_kind {
    LW_TIFF_CLASSIC,
    LW_TIFF_BIG
};

// Every page is uncompressed, with a strip for each plane.
struct lw_tiff_form {
    int64_t planes, rows, columns;
    enum lw_dtype dtype;
};

// An offset in the file, which is of the kind's size.
struct lw_tiff_link {
    int64_t position;
    size_t size;
    uint8_t bytes[sizeof(uint64_t)];
};

int64_t lw_tiff_page_bytes(const struct lw_tiff_form *form);

// A page's share of the file starts where a file of that many pages ends.
int64_t lw_tiff_page_start(const struct lw_tiff_form *form, int64_t page);
int64_t lw_tiff_directories_start(const struct lw_tiff_form *form, int64_t page);
int64_t lw_tiff_pixels_start(const struct lw_tiff_form *form, int64_t page);

// What leads to a page: a part of the header, or of the directory before.
struct lw_tiff_link lw_tiff_link_to(const struct lw_tiff_form *form, enum lw_tiff_kind kind,
                                    int64_t page);

void lw_tiff_encode_header(const struct lw_tiff_form *form, enum lw_tiff_kind kind, bool has_pages,
                           uint8_t into[static LW_TIFF_HEADER_BYTES]);
void lw_tiff_encode_directories(const struct lw_tiff_form *form, int64_t page, bool is_last,
                                uint8_t into[static LW_TIFF_DIRECTORIES_BYTES]);
