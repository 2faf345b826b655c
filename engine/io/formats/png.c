// PNG images through libpng, with their numbers as stored: no gamma, and no scaling of small
// depths.
//
// libpng reports a fault by longjmp. Only `attempt` sets the target, and whatever a step allocates
// belongs to the coder.
#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/module.h"
#include "io/formats/support.h"

enum {
    COMPRESSION_LEVEL = 3, // several times as fast as the default, for a few percent in size
};

struct image {
    int64_t planes, rows, columns;
    size_t value_bytes;
};

struct coder {
    png_structp png;
    png_infop info;
    const struct lw_file *source;
    int64_t position;
    struct lw_file *target;
    struct lw_error *error;

    struct image image;
    enum lw_dtype dtype;
    int passes;
    uint8_t *planes; // the image as an array
    uint8_t *row;    // one row of it as pixels
};

static _Noreturn void on_error(png_structp png, const char *message)
{
    struct coder *coder = png_get_error_ptr(png);
    if (coder->source)
        lw_error_set(coder->error, LW_CODE_FILE_IO,
                     "%s is no PNG file, or is damaged before byte %" PRId64 " (%s)",
                     coder->source->name, coder->position, message);
    else
        lw_error_set(coder->error, LW_CODE_FILE_IO, "cannot write %s (%s)", coder->target->name,
                     message);
    png_longjmp(png, 1);
}

// Warnings are about colour profiles and other chunks that do not change the numbers.
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static bool attempt(struct coder *coder, bool (*step)(struct coder *coder))
{
    coder->info = coder->info ? coder->info : png_create_info_struct(coder->png);
    if (!coder->info)
        return lw_fail_memory(coder->error);
    if (setjmp(png_jmpbuf(coder->png)))
        return false;
    png_set_user_limits(coder->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return step(coder);
}

static bool allocate_row(struct coder *coder)
{
    const struct image *image = &coder->image;
    coder->row = malloc((size_t)(image->planes * image->columns) * image->value_bytes);
    return coder->row || lw_fail_memory(coder->error);
}

// Copies between the planes and the row of pixels, whose 16-bit numbers are big-endian.
static void exchange_row(const struct coder *coder, int64_t row, bool to_pixels)
{
    const struct image *image = &coder->image;
    size_t size = image->value_bytes;
    size_t pixel_bytes = (size_t)image->planes * size;
    for (size_t byte = 0; byte < pixel_bytes; byte++) {
        int64_t line = (int64_t)(byte / size) * image->rows + row;
        uint8_t *in_plane = coder->planes + (size_t)(line * image->columns) * size + byte % size;
        uint8_t *in_row = coder->row + byte;
        for (size_t column = 0; column < (size_t)image->columns; column++)
            if (to_pixels)
                in_row[column * pixel_bytes] = in_plane[column * size];
            else
                in_plane[column * size] = in_row[column * pixel_bytes];
    }
}

static struct lw_storage storage_of(enum lw_dtype dtype)
{
    return (struct lw_storage){.dtype = dtype,
                               .swapped = dtype == LW_U16 && !LW_HOST_IS_BIG_ENDIAN};
}

static void supply_bytes(png_structp png, png_bytep into, size_t bytes)
{
    struct coder *coder = png_get_io_ptr(png);
    const struct lw_file *file = coder->source;
    bool read = (int64_t)bytes <= file->size - coder->position
                    ? lw_file_read(file, coder->position, bytes, into, coder->error)
                    : lw_fail(coder->error, LW_CODE_END_OF_FILE,
                              "%s is cut short: it ends at byte %" PRId64 ", before its image does",
                              file->name, file->size);
    if (!read)
        png_longjmp(png, 1);
    coder->position += (int64_t)bytes;
}

static bool check_size(const struct coder *coder)
{
    uint32_t rows = png_get_image_height(coder->png, coder->info);
    double bytes = (double)png_get_rowbytes(coder->png, coder->info) * rows;
    return bytes <= (double)coder->source->size * LW_DEFLATE_BEST_RATIO ||
           lw_fail(coder->error, LW_CODE_END_OF_FILE,
                   "the header of %s claims %" PRIu32 " rows of %" PRIu32
                   " pixels, which its %" PRId64 " bytes cannot hold",
                   coder->source->name, rows, png_get_image_width(coder->png, coder->info),
                   coder->source->size);
}

static bool read_header(struct coder *coder)
{
    png_structp png = coder->png;
    png_set_read_fn(png, coder, supply_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, coder->info);
    if (!check_size(coder))
        return false;
    bool has_palette = png_get_color_type(png, coder->info) == PNG_COLOR_TYPE_PALETTE;
    int bits = has_palette ? 8 : png_get_bit_depth(png, coder->info);
    if (has_palette)
        png_set_palette_to_rgb(png);
    png_set_packing(png);
    coder->passes = png_set_interlace_handling(png);
    png_read_update_info(png, coder->info);
    coder->dtype = bits == 16 ? LW_U16 : bits == 1 ? LW_BOOL : LW_U8;
    coder->image = (struct image){.planes = png_get_channels(png, coder->info),
                                  .rows = png_get_image_height(png, coder->info),
                                  .columns = png_get_image_width(png, coder->info),
                                  .value_bytes = lw_dtype_size(coder->dtype)};
    return true;
}

// Each pass of an interlaced image adds pixels to the rows of those before.
static bool read_pixels(struct coder *coder)
{
    if (!allocate_row(coder))
        return false;
    for (int pass = 0; pass < coder->passes; pass++) {
        for (int64_t row = 0; row < coder->image.rows; row++) {
            if (pass > 0)
                exchange_row(coder, row, true);
            png_read_row(coder->png, coder->row, NULL);
            exchange_row(coder, row, false);
        }
    }
    return true;
}

static bool start_reading(struct coder *coder)
{
    coder->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, coder, on_error, on_warning);
    return coder->png ? attempt(coder, read_header) : lw_fail_memory(coder->error);
}

static void end_reading(struct coder *coder)
{
    png_destroy_read_struct(&coder->png, &coder->info, NULL);
    free(coder->row);
}

struct png_input {
    const struct lw_file *file;
    struct image image;
};

static bool load_image(void *state, const int64_t *corner, void *into, struct lw_error *error)
{
    (void)corner;
    const struct png_input *input = state;
    struct coder coder = {.source = input->file, .error = error, .planes = into};
    bool loaded = start_reading(&coder) &&
                  (memcmp(&coder.image, &input->image, sizeof coder.image) == 0 ||
                   lw_fail(error, LW_CODE_FILE_IO, "%s has changed since it was opened",
                           input->file->name)) &&
                  attempt(&coder, read_pixels);
    end_reading(&coder);
    return loaded;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    (void)options;
    struct coder coder = {.source = file, .error = error};
    bool opened = start_reading(&coder);
    end_reading(&coder);
    if (!opened)
        return false;

    struct png_input input = {.file = file, .image = coder.image};
    struct lw_shape shape = {3, {input.image.planes, input.image.rows, input.image.columns}};
    reader->array = (struct lw_array){.dtype = coder.dtype,
                                      .shape = lw_shape_slice(&shape, input.image.planes == 1, 3)};
    reader->storage = storage_of(coder.dtype);
    reader->is_image = true;
    reader->image_channel_axis = input.image.planes > 1 ? 0 : -1;
    struct lw_tiled_array whole = {.shape = reader->array.shape,
                                   .value_bytes = input.image.value_bytes,
                                   .load = load_image,
                                   .state = lw_arena_copy(arena, &input, sizeof input)};
    memcpy(whole.tile, whole.shape.extent, sizeof whole.tile);
    lw_reader_use_tiles(arena, reader, &whole);
    return true;
}

// False unless the item is one image, once leading axes of extent 1 are left out.
static bool image_of(const struct lw_write_plan *plan, struct image *image)
{
    const struct lw_shape *shape = &plan->item.shape;
    if (shape->rank - plan->stacked < 2)
        return false;
    *image = (struct image){.planes = shape->rank > 2 ? shape->extent[shape->rank - 3] : 1,
                            .rows = shape->extent[shape->rank - 2],
                            .columns = shape->extent[shape->rank - 1],
                            .value_bytes = lw_dtype_size(plan->storage.dtype)};
    int64_t count = lw_shape_count(shape);
    return count > 0 && count == image->planes * image->rows * image->columns &&
           image->planes <= 4 && MAX(image->rows, image->columns) <= PNG_UINT_31_MAX;
}

static bool check_dtype(const struct lw_storage *storage, const struct image *image,
                        struct lw_error *error)
{
    enum lw_dtype dtype = storage->dtype;
    if (storage->paired || lw_dtype_kind(dtype) == LW_COMPLEX)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a PNG file cannot hold complex numbers; take their Magnitude and set "
                       "'stored' to u8 or u16, or write TIFF");
    return dtype == LW_U8 || dtype == LW_U16 || (dtype == LW_BOOL && image->planes == 1) ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "a PNG file cannot hold %s%s; scale the values to 0..255 and set 'stored: u8', "
                   "or to 0..65535 and 'stored: u16' (a Convert does the same), or write TIFF",
                   lw_dtype_name(dtype), dtype == LW_BOOL ? " in colour" : "");
}

static bool plan_writing(struct lw_write_plan *plan, struct lw_error *error)
{
    struct image image;
    struct lw_shape value = lw_shape_slice(&plan->item.shape, plan->stacked, plan->item.shape.rank);
    if (!image_of(plan, &image))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a PNG image is [rows, columns] or [planes, rows, columns] with 1 to 4 "
                       "planes, and not empty, but the input is %s; %s",
                       lw_shape_phrase(&value).text,
                       value.rank > 2
                           ? "Transpose the planes to the front, or write a stack as TIFF"
                           : "Reshape it, or Plot it");
    if (plan->appends)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a PNG file holds one image, and cannot be appended to; write TIFF");
    if (!plan->one_item)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a PNG file holds one image, but a loop gives many; put $(iteration) in "
                       "'path', or write a stack as TIFF");
    if (!check_dtype(&plan->storage, &image, error))
        return false;
    plan->storage = storage_of(plan->storage.dtype);
    return true;
}

static void take_bytes(png_structp png, png_bytep from, size_t bytes)
{
    struct coder *coder = png_get_io_ptr(png);
    if (!lw_file_write(coder->target, coder->target->size, bytes, from, coder->error))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_image(struct coder *coder)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png = coder->png;
    const struct image *image = &coder->image;
    if (!allocate_row(coder))
        return false;
    png_set_write_fn(png, coder, take_bytes, flush_nothing);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, coder->info, (uint32_t)image->columns, (uint32_t)image->rows,
                 coder->dtype == LW_BOOL ? 1 : CHAR_BIT * (int)image->value_bytes,
                 colour_types[image->planes - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, coder->info);
    png_set_packing(png);
    for (int64_t row = 0; row < image->rows; row++) {
        exchange_row(coder, row, true);
        png_write_row(png, coder->row);
    }
    png_write_end(png, NULL);
    return true;
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    (void)error;
    struct coder *coder = state;
    *coder = (struct coder){.target = file, .dtype = plan->storage.dtype};
    return image_of(plan, &coder->image);
}

// The plan allows one item only.
static bool add(void *state, struct lw_items *items, struct lw_error *error)
{
    struct coder *coder = state;
    coder->error = error;
    coder->planes = (uint8_t *)items->data;
    coder->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, coder, on_error, on_warning);
    bool written = coder->png ? attempt(coder, write_image) : lw_fail_memory(error);
    png_destroy_write_struct(&coder->png, &coder->info);
    free(coder->row);
    if (!written)
        lw_file_truncate(coder->target, 0);
    return written;
}

static const struct lw_writer writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .state_size = sizeof(struct coder),
    .adds_singly = true,
    .streams = true,
};

const void *const lw_module_table =
    &(const struct lw_codec){.open = open_reader, .writer = &writer};
