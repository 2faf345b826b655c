#include "io/formats/tiff/internal.h"

#include <limits.h>
#include <string.h>
#include <tiff.h>

enum {
    MOST_PLANES = 4,
    MOST_ENTRIES = 13,
    ALIGNMENT = 16,
    FRONT_BYTES = LW_TIFF_HEADER_BYTES + LW_TIFF_DESCRIPTION_BYTES,
};

// Within a page's directories, each kind has the values that fit no entry, and then its entries.
// Those end in the link, which is aligned so that no kill can tear it.
static const struct kind {
    size_t values, link; // where they start
    size_t count_bytes, offset_bytes;
    uint16_t offset_type;
} kinds[] = {
    [LW_TIFF_CLASSIC] = {0, 236, 2, 4, TIFF_LONG},
    [LW_TIFF_BIG] = {240, LW_TIFF_DIRECTORIES_BYTES - 8, 8, 8, TIFF_LONG8},
};

struct entry {
    uint16_t tag, type;
    int64_t count;
    int64_t first, step; // of the values; for text, `first` is where it lies
};

struct directory {
    struct entry entries[MOST_ENTRIES];
    size_t count;
};

static uint8_t *put(uint8_t *into, size_t size, int64_t number)
{
    for (size_t i = 0; i < size; i++)
        into[LW_HOST_IS_BIG_ENDIAN ? size - 1 - i : i] = (uint8_t)(number >> (CHAR_BIT * i));
    return into + size;
}

int64_t lw_tiff_page_bytes(const struct lw_tiff_form *form)
{
    return form->planes * form->rows * form->columns * (int64_t)lw_dtype_size(form->dtype);
}

// tifffile takes a stack for one run of pixels if those would fit between its first two
// directories. So where pages are that small, the second directory goes before the first.
static bool has_tiny_pages(const struct lw_tiff_form *form)
{
    return lw_tiff_page_bytes(form) < 2 * (int64_t)LW_TIFF_DIRECTORIES_BYTES;
}

int64_t lw_tiff_page_start(const struct lw_tiff_form *form, int64_t page)
{
    int64_t stride = LW_TIFF_DIRECTORIES_BYTES + roundup(lw_tiff_page_bytes(form), ALIGNMENT);
    return FRONT_BYTES + (has_tiny_pages(form) ? LW_TIFF_DIRECTORIES_BYTES : 0) + page * stride;
}

int64_t lw_tiff_directories_start(const struct lw_tiff_form *form, int64_t page)
{
    return page == 1 && has_tiny_pages(form) ? FRONT_BYTES : lw_tiff_page_start(form, page);
}

int64_t lw_tiff_pixels_start(const struct lw_tiff_form *form, int64_t page)
{
    return lw_tiff_page_start(form, page) + LW_TIFF_DIRECTORIES_BYTES;
}

static void add(struct directory *directory, uint16_t tag, uint16_t type, int64_t count,
                int64_t first, int64_t step)
{
    directory->entries[directory->count++] = (struct entry){tag, type, count, first, step};
}

static struct directory directory_of(const struct lw_tiff_form *form, const struct kind *kind,
                                     int64_t page)
{
    static const int sample_formats[] = {[LW_SIGNED] = SAMPLEFORMAT_INT,
                                         [LW_UNSIGNED] = SAMPLEFORMAT_UINT,
                                         [LW_REAL] = SAMPLEFORMAT_IEEEFP,
                                         [LW_COMPLEX] = SAMPLEFORMAT_COMPLEXIEEEFP};
    int64_t planes = form->planes;
    int64_t plane_bytes = lw_tiff_page_bytes(form) / planes;
    int64_t pixels = lw_tiff_pixels_start(form, page);
    int64_t bits = CHAR_BIT * (int64_t)lw_dtype_size(form->dtype);
    struct directory made = {0};
    add(&made, TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, form->columns, 0);
    add(&made, TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, form->rows, 0);
    add(&made, TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, planes, bits, 0);
    add(&made, TIFFTAG_COMPRESSION, TIFF_SHORT, 1, COMPRESSION_NONE, 0);
    add(&made, TIFFTAG_PHOTOMETRIC, TIFF_SHORT, 1,
        planes > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK, 0);
    if (page == 0)
        add(&made, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, LW_TIFF_DESCRIPTION_BYTES,
            LW_TIFF_HEADER_BYTES, 0);
    add(&made, TIFFTAG_STRIPOFFSETS, kind->offset_type, planes, pixels, plane_bytes);
    add(&made, TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1, planes, 0);
    add(&made, TIFFTAG_ROWSPERSTRIP, TIFF_LONG, 1, form->rows, 0);
    add(&made, TIFFTAG_STRIPBYTECOUNTS, kind->offset_type, planes, plane_bytes, 0);
    add(&made, TIFFTAG_PLANARCONFIG, TIFF_SHORT, 1,
        planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG, 0);
    if (planes == MOST_PLANES)
        add(&made, TIFFTAG_EXTRASAMPLES, TIFF_SHORT, 1, EXTRASAMPLE_UNASSALPHA, 0);
    add(&made, TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, planes, sample_formats[lw_dtype_kind(form->dtype)],
        0);
    return made;
}

static size_t directory_start(const struct kind *kind, const struct directory *directory)
{
    size_t entry_bytes = 2 * sizeof(uint16_t) + 2 * kind->offset_bytes;
    return kind->link - directory->count * entry_bytes - kind->count_bytes;
}

struct lw_tiff_link lw_tiff_link_to(const struct lw_tiff_form *form, enum lw_tiff_kind kind,
                                    int64_t page)
{
    const struct kind *layout = &kinds[kind];
    struct directory directory = directory_of(form, layout, page);
    struct lw_tiff_link link = {.position = page == 0 ? (int64_t)layout->offset_bytes
                                                      : lw_tiff_directories_start(form, page - 1) +
                                                            (int64_t)layout->link,
                                .size = layout->offset_bytes};
    put(link.bytes, link.size,
        lw_tiff_directories_start(form, page) + (int64_t)directory_start(layout, &directory));
    return link;
}

void lw_tiff_encode_header(const struct lw_tiff_form *form, enum lw_tiff_kind kind, bool has_pages,
                           uint8_t into[static LW_TIFF_HEADER_BYTES])
{
    memset(into, 0, LW_TIFF_HEADER_BYTES);
    uint8_t *next = put(into, 2, LW_HOST_IS_BIG_ENDIAN ? TIFF_BIGENDIAN : TIFF_LITTLEENDIAN);
    next = put(next, 2, kind == LW_TIFF_BIG ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC);
    if (kind == LW_TIFF_BIG)
        put(next, 2, sizeof(uint64_t));
    struct lw_tiff_link link = lw_tiff_link_to(form, kind, 0);
    if (has_pages)
        memcpy(into + link.position, link.bytes, link.size);
}

// `into` holds the file from `origin` on.
static void encode_entries(const struct kind *kind, const struct directory *directory,
                           int64_t origin, uint8_t *into)
{
    uint8_t *values = into + kind->values;
    uint8_t *next =
        put(into + directory_start(kind, directory), kind->count_bytes, (int64_t)directory->count);
    for (size_t i = 0; i < directory->count; i++, next += kind->offset_bytes) {
        const struct entry *entry = &directory->entries[i];
        next = put(put(put(next, 2, entry->tag), 2, entry->type), kind->offset_bytes, entry->count);
        if (entry->type == TIFF_ASCII) {
            put(next, kind->offset_bytes, entry->first);
            continue;
        }
        size_t size = entry->type == TIFF_SHORT ? 2 : entry->type == TIFF_LONG ? 4 : 8;
        uint8_t *place = next;
        if ((size_t)entry->count * size > kind->offset_bytes) {
            put(next, kind->offset_bytes, origin + (values - into));
            place = values;
            values += (size_t)entry->count * size;
        }
        for (int64_t k = 0; k < entry->count; k++)
            place = put(place, size, entry->first + k * entry->step);
    }
}

void lw_tiff_encode_directories(const struct lw_tiff_form *form, int64_t page, bool is_last,
                                uint8_t into[static LW_TIFF_DIRECTORIES_BYTES])
{
    memset(into, 0, LW_TIFF_DIRECTORIES_BYTES);
    for (enum lw_tiff_kind kind = LW_TIFF_CLASSIC; kind <= LW_TIFF_BIG; kind++) {
        struct directory directory = directory_of(form, &kinds[kind], page);
        encode_entries(&kinds[kind], &directory, lw_tiff_directories_start(form, page), into);
        struct lw_tiff_link link = lw_tiff_link_to(form, kind, page + 1);
        if (!is_last)
            memcpy(into + kinds[kind].link, link.bytes, link.size);
    }
}
