#include "io/formats/tiff/internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint16_t short_field(TIFF *handle, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(handle, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *handle, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(handle, tag, &value);
    return value;
}

static bool find_dtype(int format, int bits, enum lw_dtype *dtype)
{
    static const struct {
        int format, fewest_bits, most_bits;
        enum lw_dtype dtype;
    } kinds[] = {
        {SAMPLEFORMAT_UINT, 1, 1, LW_BOOL},
        {SAMPLEFORMAT_UINT, 2, 8, LW_U8},
        {SAMPLEFORMAT_UINT, 9, 16, LW_U16},
        {SAMPLEFORMAT_UINT, 32, 32, LW_U32},
        {SAMPLEFORMAT_UINT, 64, 64, LW_U64},
        {SAMPLEFORMAT_INT, 8, 8, LW_I8},
        {SAMPLEFORMAT_INT, 16, 16, LW_I16},
        {SAMPLEFORMAT_INT, 32, 32, LW_I32},
        {SAMPLEFORMAT_INT, 64, 64, LW_I64},
        {SAMPLEFORMAT_IEEEFP, 16, 16, LW_F32},
        {SAMPLEFORMAT_IEEEFP, 32, 32, LW_F32},
        {SAMPLEFORMAT_IEEEFP, 64, 64, LW_F64},
        {SAMPLEFORMAT_COMPLEXIEEEFP, 64, 64, LW_C64},
        {SAMPLEFORMAT_COMPLEXIEEEFP, 128, 128, LW_C128},
    };
    format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format;
    for (size_t i = 0; i < LW_COUNT(kinds); i++) {
        *dtype = kinds[i].dtype;
        if (kinds[i].format == format && kinds[i].fewest_bits <= bits && bits <= kinds[i].most_bits)
            return true;
    }
    return false;
}

// Only the JPEG codec can undo the subsampling of colour.
static bool check_coding(const struct lw_tiff *tiff, struct lw_tiff_page *page,
                         struct lw_error *error)
{
    TIFF *handle = tiff->handle;
    uint16_t compression = short_field(handle, TIFFTAG_COMPRESSION);
    uint16_t format = short_field(handle, TIFFTAG_SAMPLEFORMAT);
    if (!TIFFIsCODECConfigured(compression))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s has compression %d, which this libtiff lacks; save it with none, LZW "
                       "or Deflate",
                       tiff->file->name, compression);
    if (!find_dtype(format, page->bits, &page->dtype))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s has numbers of %d bits in sample format %d, for which there is no dtype",
                       tiff->file->name, page->bits, format);
    if (long_field(handle, TIFFTAG_IMAGEDEPTH) > 1)
        return lw_fail(
            error, LW_CODE_FILE_IO,
            "%s has a volume in one page (ImageDepth); save it with a page for each slice",
            tiff->file->name);
    if (short_field(handle, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        return true;
    if (compression == COMPRESSION_JPEG && page->piece_planes > 1)
        return TIFFSetField(handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) ||
               lw_tiff_fail(tiff, page->number, error);
    uint16_t across = 1;
    uint16_t down = 1;
    TIFFGetFieldDefaulted(handle, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    return (across == 1 && down == 1) ||
           lw_fail(error, LW_CODE_FILE_IO, "%s has subsampled YCbCr colour; save it as RGB",
                   tiff->file->name);
}

// An upper bound on the codec's compression ratio, however plain the image.
static double best_ratio(uint16_t compression)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return 0x1p12;
    default:
        return 0x1p24;
    }
}

static int64_t piece_row_bytes(const struct lw_tiff_page *page)
{
    return howmany(page->piece_columns * page->piece_planes * page->bits, CHAR_BIT);
}

static bool is_packed(const struct lw_tiff_page *page)
{
    return (size_t)page->bits != CHAR_BIT * lw_dtype_size(page->dtype);
}

static bool may_be_dense(TIFF *handle, const struct lw_tiff_page *page)
{
    return short_field(handle, TIFFTAG_COMPRESSION) == COMPRESSION_NONE && !TIFFIsTiled(handle) &&
           short_field(handle, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB && page->piece_planes == 1 &&
           !is_packed(page);
}

// Checks that every piece is in the file and could hold its pixels, and sets `dense_start`.
// One that was never written starts at 0.
static bool find_pieces(const struct lw_tiff *tiff, struct lw_tiff_page *page,
                        struct lw_error *error)
{
    TIFF *handle = tiff->handle;
    bool tiled = TIFFIsTiled(handle);
    double ratio = best_ratio(short_field(handle, TIFFTAG_COMPRESSION));
    uint64_t size = (uint64_t)tiff->file->size;
    uint32_t count = tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle);
    uint64_t next = TIFFGetStrileOffset(handle, 0);
    page->dense_start = may_be_dense(handle, page) ? (int64_t)next : 0;
    for (uint32_t piece = 0; piece < MAX(count, 1); piece++) {
        uint64_t start = TIFFGetStrileOffset(handle, piece);
        uint64_t bytes = TIFFGetStrileByteCount(handle, piece);
        int64_t row = piece % howmany(page->rows, page->piece_rows) * page->piece_rows;
        int64_t rows = tiled ? page->piece_rows : MIN(page->piece_rows, page->rows - row);
        double needed = (double)rows * (double)piece_row_bytes(page);
        if (start == 0 || start > size || (double)MIN(bytes, size - start) * ratio < needed ||
            (ratio > 1 && bytes > size - start))
            return lw_fail(error, LW_CODE_END_OF_FILE,
                           "page %" PRId64 " of %s claims %" PRId64 " rows of %" PRId64
                           " pixels, but the data at byte %" PRIu64 " is too short for them",
                           page->number, tiff->file->name, page->rows, page->columns, start);
        if (start != next)
            page->dense_start = 0;
        if (page->dense_start)
            next += (uint64_t)needed;
    }
    return true;
}

bool lw_tiff_describe(struct lw_tiff *tiff, int64_t number, struct lw_tiff_page *page,
                      struct lw_error *error)
{
    TIFF *handle = tiff->handle;
    bool tiled = TIFFIsTiled(handle);
    *page = (struct lw_tiff_page){.number = number,
                                  .planes = short_field(handle, TIFFTAG_SAMPLESPERPIXEL),
                                  .rows = long_field(handle, TIFFTAG_IMAGELENGTH),
                                  .columns = long_field(handle, TIFFTAG_IMAGEWIDTH),
                                  .bits = short_field(handle, TIFFTAG_BITSPERSAMPLE)};
    page->piece_planes =
        short_field(handle, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : page->planes;
    page->piece_rows = tiled ? long_field(handle, TIFFTAG_TILELENGTH)
                             : MIN(long_field(handle, TIFFTAG_ROWSPERSTRIP), page->rows);
    page->piece_columns = tiled ? long_field(handle, TIFFTAG_TILEWIDTH) : page->columns;
    struct lw_shape shape = {3, {page->planes, page->rows, page->columns}};
    if (!lw_shape_fits(&shape, LW_C128) || !lw_shape_count(&shape) || !page->piece_rows ||
        !page->piece_columns)
        return lw_fail(error, LW_CODE_FILE_IO, "page %" PRId64 " of %s has the impossible shape %s",
                       number, tiff->file->name, lw_shape_phrase(&shape).text);
    return check_coding(tiff, page, error) && find_pieces(tiff, page, error);
}

struct lw_array lw_tiff_page_array(const struct lw_tiff_page *page)
{
    struct lw_shape shape = {3, {page->planes, page->rows, page->columns}};
    return (struct lw_array){.dtype = page->dtype,
                             .shape = lw_shape_slice(&shape, page->planes == 1, 3)};
}

static float float_of_half(uint16_t half)
{
    int exponent = half >> 10 & 0x1F;
    int fraction = half & 0x3FF;
    float size = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                 : exponent == 0  ? ldexpf((float)fraction, -24)
                                  : ldexpf((float)(fraction | 0x400), exponent - 25);
    return half & 0x8000 ? -size : size;
}

// Numbers of odd sizes are packed from the highest bit down.
static uint16_t packed_number(const uint8_t *row, size_t index, size_t bits)
{
    size_t end = (index + 1) * bits;
    uint32_t word = 0;
    for (size_t byte = index * bits / CHAR_BIT; byte * CHAR_BIT < end; byte++)
        word = word << CHAR_BIT | row[byte];
    return (uint16_t)(word >> (-end % CHAR_BIT) & ((1U << bits) - 1));
}

static void unpack_number(const struct lw_tiff_page *page, const uint8_t *row, size_t index,
                          void *into)
{
    if (page->dtype == LW_F32)
        *(float *)into = float_of_half(((const uint16_t *)row)[index]);
    else if (page->dtype == LW_U16)
        *(uint16_t *)into = packed_number(row, index, (size_t)page->bits);
    else
        *(uint8_t *)into = (uint8_t)packed_number(row, index, (size_t)page->bits);
}

// Takes one plane from a row of a piece.
static void take_row(const struct lw_tiff_page *page, const uint8_t *row, size_t plane,
                     size_t columns, uint8_t *into)
{
    size_t size = lw_dtype_size(page->dtype);
    size_t step = (size_t)page->piece_planes;
    if (is_packed(page))
        for (size_t column = 0; column < columns; column++)
            unpack_number(page, row, column * step + plane, into + column * size);
    else if (step == 1)
        memcpy(into, row, columns * size);
    else
        for (size_t byte = 0; byte < size; byte++)
            for (size_t column = 0; column < columns; column++)
                into[column * size + byte] = row[(column * step + plane) * size + byte];
}

struct decoding {
    struct lw_tiff *tiff;
    const struct lw_tiff_page *page;
    int64_t first_row, rows;
    uint8_t *into, *piece;
};

static bool decode_piece(const struct decoding *decoding, int64_t plane, int64_t top, int64_t left)
{
    TIFF *handle = decoding->tiff->handle;
    const struct lw_tiff_page *page = decoding->page;
    int64_t row_bytes = piece_row_bytes(page);
    int64_t rows = MIN(page->piece_rows, page->rows - top);
    tmsize_t got =
        TIFFIsTiled(handle)
            ? TIFFReadEncodedTile(
                  handle,
                  TIFFComputeTile(handle, (uint32_t)left, (uint32_t)top, 0, (uint16_t)plane),
                  decoding->piece, page->piece_rows * row_bytes)
            : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, (uint32_t)top, (uint16_t)plane),
                                   decoding->piece, rows * row_bytes);
    if (got < rows * row_bytes)
        return false;
    for (int64_t part = 0; part < page->piece_planes; part++) {
        for (int64_t row = 0; row < rows; row++) {
            int64_t line = (plane + part) * decoding->rows + top - decoding->first_row + row;
            size_t offset = (size_t)(line * page->columns + left) * lw_dtype_size(page->dtype);
            take_row(page, decoding->piece + row * row_bytes, (size_t)part,
                     (size_t)MIN(page->piece_columns, page->columns - left),
                     decoding->into + offset);
        }
    }
    return true;
}

bool lw_tiff_decode(struct lw_tiff *tiff, const struct lw_tiff_page *page, int64_t first_row,
                    int64_t rows, void *into, struct lw_error *error)
{
    uint8_t *piece = calloc((size_t)page->piece_rows, (size_t)piece_row_bytes(page));
    if (!piece)
        return lw_fail_memory(error);
    struct decoding decoding = {tiff, page, first_row, rows, into, piece};
    int64_t end = MIN(first_row + rows, page->rows);
    bool decoded = true;
    tiff->first_error.text[0] = '\0';
    for (int64_t plane = 0; plane < page->planes; plane += page->piece_planes)
        for (int64_t top = first_row; decoded && top < end; top += page->piece_rows)
            for (int64_t left = 0; decoded && left < page->columns; left += page->piece_columns)
                decoded = decode_piece(&decoding, plane, top, left);
    free(piece);
    return decoded || lw_tiff_fail(tiff, page->number, error);
}
