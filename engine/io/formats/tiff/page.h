// One image of a TIFF file: its form, and its decoding into planes.
#pragma once

#include "base/array.h"
#include "io/formats/tiff/handle.h"

// A piece is a strip or a tile.
struct lw_tiff_page {
    int64_t number;
    int64_t planes, rows, columns;
    enum lw_dtype dtype;
    int bits; // of a stored number
    int64_t piece_planes, piece_rows, piece_columns;

    // Where the page lies in the file as an array in the file's byte order, or 0 if it does not.
    int64_t dense_start;
};

// Describes the current directory. LW_CODE_END_OF_FILE if the file lacks some of its pixels.
bool lw_tiff_describe(struct lw_tiff *tiff, int64_t number, struct lw_tiff_page *page,
                      struct lw_error *error);

// [rows, columns], or [planes, rows, columns] if there are several.
struct lw_array lw_tiff_page_array(const struct lw_tiff_page *page);

// Decodes the current directory into [planes, rows, columns]. `first_row` must start a piece.
bool lw_tiff_decode(struct lw_tiff *tiff, const struct lw_tiff_page *page, int64_t first_row,
                    int64_t rows, void *into, struct lw_error *error);
