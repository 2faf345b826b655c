// TIFF images and stacks. Pages that lie in the file as plain arrays are read as such, by any
// number of threads; others are decoded by libtiff.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "io/formats/module.h"
#include "io/formats/support.h"
#include "io/formats/tiff/internal.h"

struct tiff_input {
    struct lw_tiff *tiff;
    const struct lw_tiff_place *const *pages;
    int64_t count, page_bytes;

    int64_t band_rows;           // how many are decoded at a time
    struct lw_tiff_page current; // its number is -1 if there is none
};

static bool read_dense(void *state, int64_t position, size_t bytes, void *into,
                       struct lw_error *error)
{
    const struct tiff_input *input = state;
    for (size_t done = 0; done < bytes;) {
        int64_t at = position + (int64_t)done;
        int64_t within = at % input->page_bytes;
        size_t length = MIN((size_t)(input->page_bytes - within), bytes - done);
        int64_t start = input->pages[at / input->page_bytes]->page.dense_start;
        if (!lw_file_read(input->tiff->file, start + within, length, (char *)into + done, error))
            return false;
        done += length;
    }
    return true;
}

static bool check_like_first(const struct tiff_input *input, const struct lw_tiff_page *page,
                             struct lw_error *error)
{
    const struct lw_tiff_page *model = &input->pages[0]->page;
    struct lw_array first = lw_tiff_page_array(model);
    struct lw_array other = lw_tiff_page_array(page);
    return (first.dtype == other.dtype && lw_shape_equal(&first.shape, &other.shape)) ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "the pages of %s are no stack: page %" PRId64 " is %s, but page %" PRId64
                   " is %s",
                   input->tiff->file->name, model->number, lw_array_phrase(&first).text,
                   page->number, lw_array_phrase(&other).text);
}

static bool turn_to(struct tiff_input *input, const struct lw_tiff_place *place,
                    struct lw_error *error)
{
    struct lw_tiff *tiff = input->tiff;
    int64_t number = place->page.number;
    if (input->current.number == number)
        return true;
    tiff->first_error.text[0] = '\0';
    bool turned = (TIFFSetSubDirectory(tiff->handle, place->directory) ||
                   lw_tiff_fail(tiff, number, error)) &&
                  lw_tiff_describe(tiff, number, &input->current, error) &&
                  check_like_first(input, &input->current, error);
    input->current.number = turned ? number : -1;
    return turned;
}

// Tiles are of [pages, planes, rows, columns].
static bool load_band(void *state, const int64_t *corner, void *into, struct lw_error *error)
{
    struct tiff_input *input = state;
    return turn_to(input, input->pages[corner[0]], error) &&
           lw_tiff_decode(input->tiff, &input->current, corner[2], input->band_rows, into, error);
}

static void use_tiles(struct lw_arena *arena, struct tiff_input *input, struct lw_reader *reader)
{
    const struct lw_tiff_page *page = &input->pages[0]->page;
    bool is_stack = input->count > 1;
    input->band_rows = is_stack ? page->rows : MIN(page->piece_rows, page->rows);
    input->current.number = -1;
    struct lw_tiled_array tiling = {
        .shape = {4, {input->count, page->planes, page->rows, page->columns}},
        .tile = {1, page->planes, input->band_rows, page->columns},
        .axis = is_stack ? 0 : 2,
        .value_bytes = lw_dtype_size(page->dtype),
        .load = load_band,
        .state = input};
    lw_reader_use_tiles(arena, reader, &tiling);
}

static bool check_pages(const struct tiff_input *input, bool *is_dense, struct lw_error *error)
{
    *is_dense = true;
    for (int64_t i = 0; i < input->count; i++) {
        const struct lw_tiff_place *place = input->pages[i];
        if (place->failure)
            *error = *place->failure;
        if (place->failure || !check_like_first(input, &place->page, error))
            return false;
        *is_dense &= place->page.dense_start != 0;
    }
    return true;
}

static void label_axes(struct lw_arena *arena, const struct lw_tiff_image *image,
                       struct lw_reader *reader)
{
    int rank = reader->array.shape.rank;
    bool is_colour = image->pages.items[0]->page.planes > 1;
    bool fills_stack = rank - 2 - is_colour == image->stack.axes.rank;
    const char *letters = fills_stack ? image->stack.letters : "";
    const char *channels = strchr(letters, 'C');
    reader->is_image = true;
    reader->image_channel_axis = channels ? (int)(channels - letters) : is_colour ? rank - 3 : -1;
    if (channels && image->channels)
        reader->array.axes[channels - letters] = lw_axis_named(arena, image->channels, NULL);
    if (*letters && strchr(letters + 1, 'T'))
        lw_reader_note(arena, reader, "%s stores its axes in the order %s, so time is axis %td",
                       reader->name, letters, strchr(letters, 'T') - letters);
}

static bool open_image(struct lw_arena *arena, struct lw_tiff *tiff, struct lw_tiff_image image,
                       struct lw_reader *reader, struct lw_error *error)
{
    if (image.stack.problem)
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s %s. For just its own pages in a row, set 'dataset: " LW_TIFF_PLAIN_PAGES
                       "'",
                       reader->name, image.stack.problem);
    struct tiff_input *input = LW_NEW(arena, struct tiff_input);
    *input = (struct tiff_input){tiff, image.pages.items, .count = (int64_t)image.pages.count};
    bool is_dense;
    if (!check_pages(input, &is_dense, error))
        return false;
    if (image.is_cut || input->count < lw_shape_count(&image.stack.axes)) {
        input->count = lw_tiff_stack_cut(&image.stack, input->count);
        lw_reader_warn(arena, reader, "%s is cut short after %" PRId64 " whole page%s",
                       reader->name, input->count, input->count == 1 ? "" : "s");
    }
    struct lw_array page = lw_tiff_page_array(&input->pages[0]->page);
    if (image.stack.axes.rank + page.shape.rank > LW_MAX_RANK)
        return lw_fail(error, LW_CODE_FILE_IO, "%s has more than %d axes", reader->name,
                       LW_MAX_RANK);
    input->page_bytes = (int64_t)lw_shape_bytes(&page.shape, page.dtype);
    reader->array = (struct lw_array){
        .dtype = page.dtype, .shape = lw_tiff_stack_shape(&image.stack, input->count, &page.shape)};
    reader->storage = (struct lw_storage){.dtype = page.dtype,
                                          .swapped = is_dense && TIFFIsByteSwapped(tiff->handle)};
    reader->read = read_dense;
    reader->state = input;
    reader->concurrent = is_dense;
    label_axes(arena, &image, reader);
    if (!is_dense)
        use_tiles(arena, input, reader);
    if (image.calibration)
        lw_imagej_calibrate(arena, image.calibration, reader);
    return true;
}

static struct lw_tiff *open_file(struct lw_arena *arena, const struct lw_file *file,
                                 bool heeds_description, struct lw_tiff_images *images,
                                 struct lw_error *error)
{
    struct lw_tiff *tiff = LW_NEW(arena, struct lw_tiff);
    lw_arena_defer(arena, lw_tiff_close, tiff);
    return lw_tiff_open(tiff, file, error) &&
                   lw_tiff_find_images(arena, tiff, heeds_description, images, error)
               ? tiff
               : NULL;
}

// -1 on failure. With none `wanted`, it is the only image that is no preview.
static int64_t choose_image(struct lw_arena *arena, const struct lw_tiff_images *images,
                            const char *wanted, struct lw_reader *reader, struct lw_error *error)
{
    LW_LIST(const char *) names = {0}, previews = {0};
    int64_t chosen = -1;
    LW_EACH (image, images->all) {
        LW_PUSH(arena, names, image->name);
        if (image->is_preview)
            LW_PUSH(arena, previews, image->name);
        else
            chosen = image - images->all.items;
    }
    if (wanted)
        chosen = lw_channel_index(names.items, (int64_t)names.count, wanted);
    else if (names.count > previews.count + 1)
        chosen = -1;
    else if (previews.count > 0)
        lw_reader_note(arena, reader,
                       "some pages of %s are taken for previews, and left out; 'dataset' can "
                       "be %s for those, or '%s' for the rest",
                       reader->name, lw_listed(arena, previews.items, previews.count),
                       names.items[chosen]);
    if (chosen < 0)
        lw_error_set(
            error, LW_CODE_BAD_ARGUMENT, "%s has %s; set 'dataset' to one of %s", reader->name,
            wanted ? lw_arena_format(arena, "no image '%s'", wanted)
                   : lw_arena_format(arena, "%zu images, which are no one stack", names.count),
            lw_listed(arena, names.items, names.count));
    return chosen;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    bool is_plain = options->dataset && strcmp(options->dataset, LW_TIFF_PLAIN_PAGES) == 0;
    struct lw_tiff_images images = {0};
    struct lw_tiff *tiff = open_file(arena, file, !is_plain, &images, error);
    int64_t chosen =
        tiff ? choose_image(arena, &images, is_plain ? NULL : options->dataset, reader, error) : -1;
    return chosen >= 0 && open_image(arena, tiff, images.all.items[chosen], reader, error);
}

static bool list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error)
{
    struct lw_tiff_images images = {0};
    struct lw_tiff *tiff = open_file(arena, file, true, &images, error);
    if (!tiff || images.all.count < 2)
        return tiff != NULL;
    contents->key = "dataset";
    LW_EACH (image, images.all) {
        struct lw_part part = {.name = image->name};
        struct lw_reader reader = {.name = file->name};
        lw_part_describe(arena, &part,
                         open_image(arena, tiff, *image, &reader, error) ? &reader : NULL, error);
        LW_PUSH(arena, contents->parts, part);
    }
    return true;
}

const void *const lw_module_table =
    &(const struct lw_codec){.open = open_reader, .list = list, .writer = &lw_tiff_writer};
