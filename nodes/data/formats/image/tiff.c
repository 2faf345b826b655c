// TIFF images and stacks. Pages that lie in the file as plain arrays are read as such, by any
// number of threads; others are decoded by libtiff.
#include <inttypes.h>
#include <sys/param.h>

#include "nodes/data/formats/image/tiff_page.h"
#include "nodes/data/formats/image/tiff_stack.h"
#include "nodes/data/formats/image/tiff_writer.h"
#include "nodes/data/formats/tiles.h"

struct place {
    uint64_t directory;
    int64_t dense_start;
};

struct tiff_input {
    struct lw_tiff tiff;
    struct lw_tiff_page first;
    int64_t page_bytes;
    LW_LIST(struct place) pages;
    bool is_dense;

    int64_t band_rows;           // that are decoded at a time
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
        int64_t start = input->pages.items[at / input->page_bytes].dense_start;
        if (!lw_file_read(input->tiff.file, start + within, length, (char *)into + done, error))
            return false;
        done += length;
    }
    return true;
}

static bool check_like_first(const struct tiff_input *input, const struct lw_tiff_page *page,
                             struct lw_error *error)
{
    struct lw_array first = lw_tiff_page_array(&input->first);
    struct lw_array other = lw_tiff_page_array(page);
    return (first.dtype == other.dtype && lw_shape_equal(&first.shape, &other.shape)) ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "the pages of %s are no stack: page 0 is %s, but page %" PRId64
                   " is %s; save them as separate files",
                   input->tiff.file->name, lw_array_phrase(&first).text, page->number,
                   lw_array_phrase(&other).text);
}

static bool turn_to(struct tiff_input *input, int64_t number, struct lw_error *error)
{
    struct lw_tiff *tiff = &input->tiff;
    if (input->current.number == number)
        return true;
    tiff->complaint.text[0] = '\0';
    bool turned = (TIFFSetSubDirectory(tiff->handle, input->pages.items[number].directory) ||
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
    return turn_to(input, corner[0], error) &&
           lw_tiff_decode(&input->tiff, &input->current, corner[2], input->band_rows, into, error);
}

static void use_tiles(struct lw_arena *arena, struct tiff_input *input, struct lw_reader *reader)
{
    const struct lw_tiff_page *page = &input->first;
    bool is_stack = input->pages.count > 1;
    input->band_rows = is_stack ? page->rows : MIN(page->piece_rows, page->rows);
    input->current.number = -1;
    struct lw_tiling tiling = {
        .shape = {4, {(int64_t)input->pages.count, page->planes, page->rows, page->columns}},
        .tile = {1, page->planes, input->band_rows, page->columns},
        .axis = is_stack ? 0 : 2,
        .value_bytes = lw_dtype_size(page->dtype),
        .load = load_band,
        .state = input};
    lw_reader_use_tiles(arena, reader, &tiling);
}

static bool is_thumbnail(TIFF *handle)
{
    uint32_t kind = 0;
    TIFFGetField(handle, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static void add_page(struct lw_arena *arena, struct tiff_input *input, int64_t dense_start)
{
    LW_PUSH(arena, input->pages,
            (struct place){TIFFCurrentDirOffset(input->tiff.handle), dense_start});
    input->is_dense = input->is_dense && dense_start;
}

// Goes on from the first page. `is_cut` tells whether the file ends before its last page does.
static bool find_pages(struct lw_arena *arena, struct tiff_input *input, bool *is_cut,
                       struct lw_error *error)
{
    struct lw_tiff *tiff = &input->tiff;
    while (!TIFFLastDirectory(tiff->handle)) {
        int64_t number = (int64_t)input->pages.count;
        struct lw_tiff_page page;
        tiff->complaint.text[0] = '\0';
        if (!TIFFReadDirectory(tiff->handle)) {
            *is_cut = tiff->position >= (uint64_t)tiff->file->size;
            return *is_cut || lw_tiff_fail(tiff, number, error);
        }
        if (is_thumbnail(tiff->handle))
            continue;
        if (!lw_tiff_describe(tiff, number, &page, error)) {
            *is_cut = error->code == LW_CODE_END_OF_FILE;
            return *is_cut;
        }
        if (!check_like_first(input, &page, error))
            return false;
        add_page(arena, input, page.dense_start);
    }
    return true;
}

// ImageJ puts all pixels after the first directory. Past 4 GiB it writes no other.
static void find_following_pages(struct lw_arena *arena, struct tiff_input *input, int64_t told)
{
    int64_t start = input->first.dense_start;
    int64_t present = MIN(told, (input->tiff.file->size - start) / input->page_bytes);
    for (int64_t page = 1; page < present; page++)
        add_page(arena, input, start + page * input->page_bytes);
}

// Some cameras put a preview first.
static bool open_first_page(struct lw_arena *arena, const struct lw_file *file,
                            struct tiff_input *input, struct lw_error *error)
{
    struct lw_tiff *tiff = &input->tiff;
    lw_arena_defer(arena, lw_tiff_close, tiff);
    if (!lw_tiff_open(tiff, file, error))
        return false;
    while (is_thumbnail(tiff->handle) && !TIFFLastDirectory(tiff->handle))
        if (!TIFFReadDirectory(tiff->handle))
            return lw_tiff_fail(tiff, 0, error);
    if (!lw_tiff_describe(tiff, 0, &input->first, error))
        return false;
    input->is_dense = true;
    add_page(arena, input, input->first.dense_start);
    return true;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    (void)options;
    struct tiff_input *input = LW_NEW(arena, struct tiff_input);
    if (!open_first_page(arena, file, input, error))
        return false;
    struct lw_array page = lw_tiff_page_array(&input->first);
    input->page_bytes = (int64_t)lw_shape_bytes(&page.shape, page.dtype);
    const char *description = NULL;
    TIFFGetField(input->tiff.handle, TIFFTAG_IMAGEDESCRIPTION, &description);
    struct lw_tiff_stack stack = lw_tiff_stack_of(description, &page.shape);
    int64_t told = lw_shape_count(&stack.axes);

    bool is_cut = false;
    if (!find_pages(arena, input, &is_cut, error))
        return false;
    if (stack.is_one_page && input->pages.count == 1 && input->is_dense) {
        find_following_pages(arena, input, told);
        is_cut = false;
    }
    int64_t pages = (int64_t)input->pages.count;
    if (is_cut || pages < told)
        lw_reader_warn(arena, reader, "%s is cut short after %" PRId64 " whole page%s", file->name,
                       pages, pages == 1 ? "" : "s");

    reader->array = (struct lw_array){.dtype = page.dtype,
                                      .shape = lw_tiff_stack_shape(&stack, pages, &page.shape)};
    reader->storage = (struct lw_storage){
        .dtype = page.dtype, .swapped = input->is_dense && TIFFIsByteSwapped(input->tiff.handle)};
    reader->read = read_dense;
    reader->state = input;
    reader->concurrent = input->is_dense;
    if (!input->is_dense)
        use_tiles(arena, input, reader);
    return true;
}

const struct lw_format lw_format_tiff = {
    .extensions = (const char *const[]){".tif", ".tiff", ".btf", NULL},
    .open = open_reader,
    .writer = {.plan = lw_tiff_plan,
               .open = lw_tiff_create,
               .add = lw_tiff_add,
               .accepted = lw_tiff_accepted,
               .length = lw_tiff_length,
               .state_size = sizeof(struct lw_tiff_output)},
};
