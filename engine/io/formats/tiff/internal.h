// The parts of the TIFF module, each under the name of its file.
#pragma once

#include <tiffio.h>

#include "io/formats/format.h"

// handle.c: libtiff reading one of our files, with its messages caught.

// Must not move while it is open.
struct lw_tiff {
    TIFF *handle;
    const struct lw_file *file;
    uint64_t position;
    struct lw_phrase first_error; // libtiff's first since this was last cleared
};

// Leaves the first directory current.
bool lw_tiff_open(struct lw_tiff *tiff, const struct lw_file *file, struct lw_error *error);

// Does nothing if `tiff` is zeroed or failed to open.
void lw_tiff_close(void *tiff);

// Fails with libtiff's first error. Pages count from 0.
bool lw_tiff_fail(const struct lw_tiff *tiff, int64_t page, struct lw_error *error);

// page.c: one image of a TIFF file: its form, and its decoding into planes.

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

// stack.c: how ImageJ and tifffile arrange pages along several axes, by a page's description.

struct lw_tiff_stack {
    struct lw_shape axes; // before those of a page; of rank 0 if none are stated
    bool is_one_page; // only the first page may have a directory, and the others follow its data
    bool is_series;   // tifffile's: later pages may start further arrays
    char letters[LW_MAX_RANK + 1]; // where stated: T for time, Z for slices, C for channels
    const char *problem;           // "has ...": why the axes are not known, or NULL
};

// Adds an axis that varies faster than the others. An extent of 1 adds nothing.
void lw_tiff_stack_add(struct lw_tiff_stack *stack, char letter, int64_t extent);

bool lw_tiff_is_imagej(const char *description);

struct lw_tiff_stack lw_tiff_stack_of(const char *description, const struct lw_shape *page);

// The stack's axes after its first.
struct lw_shape lw_tiff_stack_inner(const struct lw_tiff_stack *stack);

// Shortens a stack that lacks its last pages to whole steps of its axes. Returns the pages left.
int64_t lw_tiff_stack_cut(struct lw_tiff_stack *stack, int64_t pages);

// The shape of a stack of `pages` pages. Its first axis follows their count; if they do not fill
// the other axes, they are a plain stack.
struct lw_shape lw_tiff_stack_shape(const struct lw_tiff_stack *stack, int64_t pages,
                                    const struct lw_shape *page);

// calibration.c: ImageJ's calibration: the function that turns an image's counts into values.

struct lw_imagej_calibration;

// Leaves `*calibration` alone if the counts are the values. Returns why the values are not known,
// as "has ...", or NULL.
const char *lw_imagej_find_calibration(struct lw_arena *arena, const char *description,
                                       const struct lw_array *page,
                                       const struct lw_imagej_calibration **calibration);

// Turns a reader of the counts into one of the values.
void lw_imagej_calibrate(struct lw_arena *arena, const struct lw_imagej_calibration *calibration,
                         struct lw_reader *reader);

// images.c: the images of a TIFF file: which pages belong together, and along what axes.

// The name that asks for a file's pages as a plain stack, whatever its description says.
#define LW_TIFF_PLAIN_PAGES "pages"

// A page and its place in the chain of directories.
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
    LW_LIST(const struct lw_tiff_place *) pages;     // row-major; the last ones may be missing
    struct lw_tiff_stack stack;                      // if it has a problem, there may be no pages
    const char *const *channels;                     // their names, or NULL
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

// ome_xml.c: what OME-TIFF's XML says of a file's images, as it stands there.

// Arrays by dimension are in this order.
#define LW_OME_DIMENSIONS "ZCT"
enum {
    LW_OME_Z,
    LW_OME_C,
    LW_OME_T,
    LW_OME_RANK
};

// A TiffData element: consecutive planes, which are consecutive pages of some file.
struct lw_ome_run {
    int64_t first[LW_OME_RANK];
    int64_t page, count;
    const char *uuid, *file; // NULL where they are not stated
};

// A Modulo annotation: each step of a dimension holds several of another, such as wavelengths.
struct lw_ome_modulo {
    int64_t size[LW_OME_RANK]; // or 0
};

// A field that is not a valid number is -1.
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

// ome.c: OME-TIFF, whose first page describes images of slices, channels and times.

// Adds the images that have planes in this file, whose `path` may be NULL. Adds none if the
// description is no OME-XML.
void lw_ome_find_images(struct lw_arena *arena, const char *description, const char *path,
                        const struct lw_tiff_chain *chain, struct lw_tiff_images *images);

// directory.c: the layout of the TIFF files that we write, in this machine's byte order:
//
//     header, description, then for each page: classic directory, BigTIFF directory, pixels
//
// Both chains of directories are kept up, so a file becomes BigTIFF by a change of its header.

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

// An offset as the file stores it, in 4 or 8 bytes by the kind, and where it lies.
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

// The link that leads to a page, in the header or in the previous directory.
struct lw_tiff_link lw_tiff_link_to(const struct lw_tiff_form *form, enum lw_tiff_kind kind,
                                    int64_t page);

void lw_tiff_encode_header(const struct lw_tiff_form *form, enum lw_tiff_kind kind, bool has_pages,
                           uint8_t into[static LW_TIFF_HEADER_BYTES]);
void lw_tiff_encode_directories(const struct lw_tiff_form *form, int64_t page, bool is_last,
                                uint8_t into[static LW_TIFF_DIRECTORIES_BYTES]);

extern const struct lw_writer lw_tiff_writer;
