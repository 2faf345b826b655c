// Writes TIFF stacks. libtiff links a directory before it is complete and must be told at the start
// whether a file will pass 4 GiB. Here the pages of an item are written first, and one small write
// then joins them all to the file.
#include "io/formats/tiff/internal.h"

#include <stdio.h>
#include <string.h>

struct front {
    uint8_t header[LW_TIFF_HEADER_BYTES];
    char description[LW_TIFF_DESCRIPTION_BYTES];
};

struct tiff_output {
    struct lw_file *file;
    struct lw_tiff_form form;
    struct lw_shape page;
    struct lw_tiff_stack stack; // of one item
    enum lw_tiff_kind kind;
    int64_t pages;
};

static bool plan_writing(struct lw_write_plan *plan, struct lw_error *error)
{
    struct lw_shape value = lw_shape_slice(&plan->item.shape, plan->stacked, plan->item.shape.rank);
    if (value.rank < 2 || lw_shape_count(&value) == 0 ||
        MAX(value.extent[value.rank - 2], value.extent[value.rank - 1]) > UINT32_MAX)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a TIFF page has 1 to 2^32 - 1 rows and columns, but the input is %s; "
                       "Reshape it, or write npy or HDF5",
                       lw_shape_phrase(&value).text);
    if (plan->joined && (plan->appends || !plan->one_item))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "a TIFF file grows by pages and not by columns; leave out 'join'");
    return (!plan->storage.paired && plan->storage.dtype != LW_BOOL) ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "TIFF files are not written with %s; set '%s'",
                   plan->storage.paired ? "complex integers" : "bool",
                   plan->storage.paired ? "stored: c64" : "stored: u8");
}

static bool is_colour(const struct lw_write_plan *plan)
{
    const struct lw_shape *shape = &plan->item.shape;
    int64_t planes = shape->rank - plan->stacked > 2 ? shape->extent[shape->rank - 3] : 1;
    return (planes == 3 || planes == 4) &&
           (plan->storage.dtype == LW_U8 || plan->storage.dtype == LW_U16);
}

static struct lw_shape shape_with(const struct tiff_output *output, int64_t pages)
{
    return lw_tiff_stack_shape(&output->stack, pages, &output->page);
}

// The description is tifffile's, so that it too finds the axes of the stack.
static bool write_front(const struct tiff_output *output, struct lw_error *error)
{
    struct front front;
    struct lw_shape shape = shape_with(output, output->pages);
    struct lw_phrase text = {""};
    lw_phrase_add(&text, "{\"shape\": %s}", lw_shape_phrase(&shape).text);
    snprintf(front.description, sizeof front.description, "%-*.*s", LW_TIFF_DESCRIPTION_BYTES - 1,
             LW_TIFF_DESCRIPTION_BYTES - 1, text.text);
    lw_tiff_encode_header(&output->form, output->kind, output->pages > 0, front.header);
    return lw_file_write(output->file, 0, sizeof front, &front, error);
}

static bool holds(const struct lw_file *file, int64_t position, size_t size, const void *expected)
{
    uint8_t held[LW_TIFF_DIRECTORIES_BYTES];
    struct lw_error too_short;
    return lw_file_read(file, position, size, held, &too_short) &&
           memcmp(held, expected, size) == 0;
}

static bool has_link_to(const struct tiff_output *output, int64_t page)
{
    struct lw_tiff_link link = lw_tiff_link_to(&output->form, output->kind, page);
    return holds(output->file, link.position, link.size, link.bytes);
}

// Whether the file is just as we would have written it, up to a page that ends the chain. If so,
// sets the kind and the count of pages.
static bool recognise(struct tiff_output *output, enum lw_tiff_kind kind)
{
    const struct lw_tiff_form *form = &output->form;
    output->kind = kind;
    for (output->pages = 0; has_link_to(output, output->pages);)
        output->pages++;
    uint8_t expected[LW_TIFF_DIRECTORIES_BYTES];
    lw_tiff_encode_header(form, kind, output->pages > 0, expected);
    if (!holds(output->file, 0, LW_TIFF_HEADER_BYTES, expected))
        return false;
    if (output->pages == 0)
        return true;
    int64_t last = lw_tiff_directories_start(form, output->pages - 1);
    lw_tiff_encode_directories(form, output->pages - 1, true, expected);
    struct lw_tiff_link end = lw_tiff_link_to(form, kind, output->pages);
    return output->file->size >= lw_tiff_page_start(form, output->pages) &&
           holds(output->file, last, (size_t)(end.position - last) + end.size, expected);
}

static bool has_same_axes(const struct tiff_output *output)
{
    struct front front = {0};
    struct lw_error ignored; // the description is then empty
    lw_file_read(output->file, 0, sizeof front - 1, &front, &ignored);
    struct lw_tiff_stack held = lw_tiff_stack_of(front.description, &output->page);
    struct lw_shape theirs = lw_tiff_stack_inner(&held);
    struct lw_shape ours = lw_tiff_stack_inner(&output->stack);
    return output->pages == 0 || lw_shape_equal(&theirs, &ours);
}

static bool resume(struct tiff_output *output, const struct lw_write_plan *plan,
                   struct lw_error *error)
{
    struct lw_array added = {.dtype = plan->storage.dtype, .shape = plan->item.shape};
    bool fits = (recognise(output, LW_TIFF_CLASSIC) || recognise(output, LW_TIFF_BIG)) &&
                has_same_axes(output);
    lw_file_disown(output->file, lw_tiff_page_start(&output->form, output->pages));
    return fits ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "cannot append %s to %s: it must be a TIFF file that Labwire wrote, with that "
                   "dtype and shape but for the count of pages",
                   lw_array_phrase(&added).text, output->file->name);
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    struct tiff_output *output = state;
    const struct lw_shape *shape = &plan->item.shape;
    int page_axis = shape->rank - (is_colour(plan) ? 3 : 2);
    *output =
        (struct tiff_output){.file = file,
                             .form = {.planes = is_colour(plan) ? shape->extent[page_axis] : 1,
                                      .rows = shape->extent[shape->rank - 2],
                                      .columns = shape->extent[shape->rank - 1],
                                      .dtype = plan->storage.dtype},
                             .page = lw_shape_slice(shape, page_axis, shape->rank),
                             .stack.axes = lw_shape_slice(shape, 0, page_axis)};
    return file->size > 0 ? resume(output, plan, error) : write_front(output, error);
}

static bool write_page(const struct tiff_output *output, int64_t page, bool is_last,
                       const void *pixels, struct lw_error *error)
{
    static const uint8_t padding[LW_TIFF_HEADER_BYTES];
    const struct lw_tiff_form *form = &output->form;
    struct lw_file *file = output->file;
    uint8_t directories[LW_TIFF_DIRECTORIES_BYTES];
    lw_tiff_encode_directories(form, page, is_last, directories);
    return lw_file_write(file, lw_tiff_directories_start(form, page), sizeof directories,
                         directories, error) &&
           lw_file_write(file, lw_tiff_pixels_start(form, page), (size_t)lw_tiff_page_bytes(form),
                         pixels, error) &&
           lw_file_write(file, file->size,
                         (size_t)(lw_tiff_page_start(form, page + 1) - file->size), padding, error);
}

static bool write_link(const struct tiff_output *output, enum lw_tiff_kind kind,
                       struct lw_error *error)
{
    struct lw_tiff_link link = lw_tiff_link_to(&output->form, kind, output->pages);
    return output->pages == 0 ||
           lw_file_write(output->file, link.position, link.size, link.bytes, error);
}

static bool add_item(struct tiff_output *output, const char *pixels, int64_t *kept,
                     struct lw_error *error)
{
    int64_t count = lw_shape_count(&output->stack.axes);
    int64_t page_bytes = lw_tiff_page_bytes(&output->form);
    for (int64_t i = 0; i < count; i++)
        if (!write_page(output, output->pages + i, i == count - 1, pixels + i * page_bytes, error))
            return false;
    if (output->file->size > UINT32_MAX)
        output->kind = LW_TIFF_BIG;
    if (!write_link(output, LW_TIFF_BIG, error) ||
        (output->kind == LW_TIFF_CLASSIC && !write_link(output, LW_TIFF_CLASSIC, error)))
        return false;
    // The front links the first item. A later item is in the file even if this write fails.
    output->pages += count;
    bool described = write_front(output, error);
    if (described || output->pages > count)
        ++*kept;
    else
        output->pages = 0;
    return described;
}

static bool add(void *state, struct lw_items *items, struct lw_error *error)
{
    struct tiff_output *output = state;
    int64_t item_bytes = lw_shape_count(&output->stack.axes) * lw_tiff_page_bytes(&output->form);
    bool added = true;
    while (added && items->kept < items->count)
        added = add_item(output, (const char *)items->data + items->kept * item_bytes, &items->kept,
                         error);
    lw_file_truncate(output->file, lw_tiff_page_start(&output->form, output->pages));
    return added;
}

static int64_t length(const void *state)
{
    const struct tiff_output *output = state;
    struct lw_shape inner = lw_tiff_stack_inner(&output->stack);
    return output->pages / MAX(lw_shape_count(&inner), 1);
}

const struct lw_writer lw_tiff_writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .length = length,
    .state_size = sizeof(struct tiff_output),
};
