// PNG images through libpng, with their numbers as stored: no gamma, and no scaling of small
// depths.
//
// libpng reports a fault by longjmp. Only `attempt` sets the target, and whatever a step allocates
// belongs to the codec.
#include <inttypes.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/module.h"
#include "io/formats/support.h"

enum {
    BEST_DEFLATE_RATIO = 1032,
    COMPRESSION_LEVEL = 3, // several times as fast as the default, for a few percent in size
};

struct image {
    int64_t planes, rows, columns;
    size_t value_bytes;
};

struct codec {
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
    struct codec *codec = png_get_error_ptr(png);
    if (codec->source)
        lw_error_set(codec->error, LW_CODE_FILE_IO,
                     "%s is no PNG file, or is damaged before byte %" PRId64 " (%s)",
                     codec->source->name, codec->position, message);
    else
        lw_error_set(codec->error, LW_CODE_FILE_IO, "cannot write %s (%s)", codec->target->name,
                     message);
    png_longjmp(png, 1);
}

// Warnings are about colour profiles and other chunks that do not change the numbers.
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static bool attempt(struct codec *codec, bool (*step)(struct codec *codec))
{
    codec->info = codec->info ? codec->info : png_create_info_struct(codec->png);
    if (!codec->info)
        return lw_fail_memory(codec->error);
    if (setjmp(png_jmpbuf(codec->png)))
        return false;
    png_set_user_limits(codec->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return step(codec);
}

static bool allocate_row(struct codec *codec)
{
    const struct image *image = &codec->image;
    codec->row = malloc((size_t)(image->planes * image->columns) * image->value_bytes);
    return codec->row || lw_fail_memory(codec->error);
}

// Copies between the planes and the row of pixels, whose 16-bit numbers are big-endian.
static void exchange_row(const struct codec *codec, int64_t row, bool to_pixels)
{
    const struct image *image = &codec->image;
    size_t size = image->value_bytes;
    size_t pixel_bytes = (size_t)image->planes * size;
    for (size_t byte = 0; byte < pixel_bytes; byte++) {
        int64_t line = (int64_t)(byte / size) * image->rows + row;
        uint8_t *in_plane = codec->planes + (size_t)(line * image->columns) * size + byte % size;
        uint8_t *in_row = codec->row + byte;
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
    struct codec *codec = png_get_io_ptr(png);
    const struct lw_file *file = codec->source;
    bool read = (int64_t)bytes <= file->size - codec->position
                    ? lw_file_read(file, codec->position, bytes, into, codec->error)
                    : lw_fail(codec->error, LW_CODE_END_OF_FILE,
                              "%s is cut short: it ends at byte %" PRId64 ", before its image does",
                              file->name, file->size);
    if (!read)
        png_longjmp(png, 1);
    codec->position += (int64_t)bytes;
}

static bool check_size(const struct codec *codec)
{
    uint32_t rows = png_get_image_height(codec->png, codec->info);
    double bytes = (double)png_get_rowbytes(codec->png, codec->info) * rows;
    return bytes <= (double)codec->source->size * BEST_DEFLATE_RATIO ||
           lw_fail(codec->error, LW_CODE_END_OF_FILE,
                   "the header of %s claims %" PRIu32 " rows of %" PRIu32
                   " pixels, which its %" PRId64 " bytes cannot hold",
                   codec->source->name, rows, png_get_image_width(codec->png, codec->info),
                   codec->source->size);
}

static bool read_header(struct codec *codec)
{
    png_structp png = codec->png;
    png_set_read_fn(png, codec, supply_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, codec->info);
    if (!check_size(codec))
        return false;
    bool has_palette = png_get_color_type(png, codec->info) == PNG_COLOR_TYPE_PALETTE;
    int bits = has_palette ? 8 : png_get_bit_depth(png, codec->info);
    if (has_palette)
        png_set_palette_to_rgb(png);
    png_set_packing(png);
    codec->passes = png_set_interlace_handling(png);
    png_read_update_info(png, codec->info);
    codec->dtype = bits == 16 ? LW_U16 : bits == 1 ? LW_BOOL : LW_U8;
    codec->image = (struct image){.planes = png_get_channels(png, codec->info),
                                  .rows = png_get_image_height(png, codec->info),
                                  .columns = png_get_image_width(png, codec->info),
                                  .value_bytes = lw_dtype_size(codec->dtype)};
    return true;
}

// Each pass of an interlaced image adds pixels to the rows of those before.
static bool read_pixels(struct codec *codec)
{
    if (!allocate_row(codec))
        return false;
    for (int pass = 0; pass < codec->passes; pass++) {
        for (int64_t row = 0; row < codec->image.rows; row++) {
            if (pass > 0)
                exchange_row(codec, row, true);
            png_read_row(codec->png, codec->row, NULL);
            exchange_row(codec, row, false);
        }
    }
    return true;
}

static bool start_reading(struct codec *codec)
{
    codec->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, codec, on_error, on_warning);
    return codec->png ? attempt(codec, read_header) : lw_fail_memory(codec->error);
}

static void end_reading(struct codec *codec)
{
    png_destroy_read_struct(&codec->png, &codec->info, NULL);
    free(codec->row);
}

struct png_input {
    const struct lw_file *file;
    struct image image;
};

static bool load_image(void *state, const int64_t *corner, void *into, struct lw_error *error)
{
    (void)corner;
    const struct png_input *input = state;
    struct codec codec = {.source = input->file, .error = error, .planes = into};
    bool loaded = start_reading(&codec) &&
                  (memcmp(&codec.image, &input->image, sizeof codec.image) == 0 ||
                   lw_fail(error, LW_CODE_FILE_IO, "%s has changed since it was opened",
                           input->file->name)) &&
                  attempt(&codec, read_pixels);
    end_reading(&codec);
    return loaded;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    (void)options;
    struct codec codec = {.source = file, .error = error};
    bool opened = start_reading(&codec);
    end_reading(&codec);
    if (!opened)
        return false;

    struct png_input input = {.file = file, .image = codec.image};
    struct lw_shape shape = {3, {input.image.planes, input.image.rows, input.image.columns}};
    reader->array = (struct lw_array){.dtype = codec.dtype,
                                      .shape = lw_shape_slice(&shape, input.image.planes == 1, 3)};
    reader->storage = storage_of(codec.dtype);
    reader->is_image = true;
    reader->image_channel_axis = input.image.planes > 1 ? 0 : -1;
    struct lw_tiling whole = {.shape = reader->array.shape,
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
    struct codec *codec = png_get_io_ptr(png);
    if (!lw_file_write(codec->target, codec->target->size, bytes, from, codec->error))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_image(struct codec *codec)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png = codec->png;
    const struct image *image = &codec->image;
    if (!allocate_row(codec))
        return false;
    png_set_write_fn(png, codec, take_bytes, flush_nothing);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, codec->info, (uint32_t)image->columns, (uint32_t)image->rows,
                 codec->dtype == LW_BOOL ? 1 : CHAR_BIT * (int)image->value_bytes,
                 colour_types[image->planes - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, codec->info);
    png_set_packing(png);
    for (int64_t row = 0; row < image->rows; row++) {
        exchange_row(codec, row, true);
        png_write_row(png, codec->row);
    }
    png_write_end(png, NULL);
    return true;
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    (void)error;
    struct codec *codec = state;
    *codec = (struct codec){.target = file, .dtype = plan->storage.dtype};
    return image_of(plan, &codec->image);
}

// The plan allows one item only.
static bool add(void *state, const struct lw_items *items, struct lw_error *error)
{
    struct codec *codec = state;
    codec->error = error;
    codec->planes = (uint8_t *)items->data;
    codec->png = png_create_write_struct(PNG_LIBPNG_VER_STRING, codec, on_error, on_warning);
    bool written = codec->png ? attempt(codec, write_image) : lw_fail_memory(error);
    png_destroy_write_struct(&codec->png, &codec->info);
    free(codec->row);
    if (!written)
        lw_file_truncate(codec->target, 0);
    return written;
}

static const struct lw_writer writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .state_size = sizeof(struct codec),
    .streams = true,
};

const void *const lw_module_table =
    &(const struct lw_codec){.open = open_reader, .writer = &writer};
