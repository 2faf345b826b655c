#include "io/formats/tiff/internal.h"

#include <string.h>

#include "base/containers.h"

static bool is_marked_reduced(TIFF *handle)
{
    uint32_t kind = 0;
    TIFFGetField(handle, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static bool has_size_of(const struct lw_tiff_page *page, const struct lw_tiff_page *other)
{
    return page->rows == other->rows && page->columns == other->columns;
}

// A page that cannot be read is kept with its failure, since it may be only a preview.
static bool walk_chain(struct lw_arena *arena, struct lw_tiff *tiff, struct lw_tiff_chain *chain,
                       struct lw_error *error)
{
    struct lw_tiff_page latest = {0}; // the latest page that is not reduced
    for (int64_t number = 0;; number++) {
        struct lw_tiff_place place = {TIFFCurrentDirOffset(tiff->handle),
                                      .is_reduced = is_marked_reduced(tiff->handle)};
        if (!lw_tiff_describe(tiff, number, &place.page, error)) {
            chain->is_cut = error->code == LW_CODE_END_OF_FILE && !place.is_reduced &&
                            latest.rows > 0 && has_size_of(&place.page, &latest);
            if (chain->is_cut)
                return true;
            place.failure = lw_arena_copy(arena, error, sizeof *error);
        }
        latest = place.is_reduced ? latest : place.page;
        LW_PUSH(arena, chain->places, place);
        if (TIFFLastDirectory(tiff->handle))
            return true;
        tiff->first_error.text[0] = '\0';
        if (!TIFFReadDirectory(tiff->handle)) {
            chain->is_cut = tiff->position >= (uint64_t)tiff->file->size && latest.rows > 0;
            return chain->is_cut || lw_tiff_fail(tiff, number + 1, error);
        }
    }
}

// Pages of one shape and dtype are one image.
static void group_pages(struct lw_arena *arena, const struct lw_tiff_chain *chain, bool reduced,
                        struct lw_tiff_images *images)
{
    struct lw_names forms = {0};
    LW_EACH (place, chain->places) {
        if (place->is_reduced != reduced)
            continue;
        struct lw_array array = lw_tiff_page_array(&place->page);
        struct lw_phrase form = lw_array_phrase(&array);
        size_t *index = lw_names_find(&forms, form.text);
        if (!index) {
            index = lw_arena_copy(arena, &images->all.count, sizeof *index);
            lw_names_add(&forms, arena, lw_arena_format(arena, "%s", form.text), index);
            LW_PUSH(arena, images->all,
                    (struct lw_tiff_image){lw_arena_format(arena, "%zu", *index),
                                           .is_cut = chain->is_cut});
        }
        LW_PUSH(arena, images->all.items[*index].pages, place);
    }
}

// Many programs do not mark a preview. It is at most half as large each way, and has no more pages.
static void find_previews(struct lw_tiff_images *images)
{
    const struct lw_tiff_image *widest = images->all.items;
    LW_EACH (image, images->all)
        if (image->pages.items[0]->page.columns > widest->pages.items[0]->page.columns)
            widest = image;
    const struct lw_tiff_page *full = &widest->pages.items[0]->page;
    LW_EACH (image, images->all) {
        const struct lw_tiff_page *page = &image->pages.items[0]->page;
        image->is_preview = page->columns < full->columns && page->rows > 0 && page->columns > 0 &&
                            page->rows <= howmany(full->rows, 2) &&
                            page->columns <= howmany(full->columns, 2) &&
                            image->pages.count <= widest->pages.count;
    }
}

// ImageJ puts all pixels after the first directory. Past 4 GiB it writes no other.
static void add_following_pages(struct lw_arena *arena, const struct lw_file *file,
                                struct lw_tiff_image *image)
{
    struct lw_tiff_place place = *image->pages.items[0];
    struct lw_array page = lw_tiff_page_array(&place.page);
    int64_t bytes = (int64_t)lw_shape_bytes(&page.shape, page.dtype);
    int64_t present =
        MIN(lw_shape_count(&image->stack.axes), (file->size - place.page.dense_start) / bytes);
    for (place.page.number++; (int64_t)image->pages.count < present; place.page.number++) {
        place.page.dense_start += bytes;
        LW_PUSH(arena, image->pages, lw_arena_copy(arena, &place, sizeof place));
    }
    image->is_cut = false;
}

// The text is never NULL, and lasts until another directory is current.
static const char *description_of(struct lw_tiff *tiff, uint64_t directory)
{
    const char *description = NULL;
    if (TIFFCurrentDirOffset(tiff->handle) == directory ||
        TIFFSetSubDirectory(tiff->handle, directory))
        TIFFGetField(tiff->handle, TIFFTAG_IMAGEDESCRIPTION, &description);
    return description ? description : "";
}

// tifffile describes each array that it is given on that array's first page. Arrays that start with
// time, or with an axis of 1, go on along that axis; others need a new one.
static void stack_series(struct lw_tiff *tiff, struct lw_tiff_image *image,
                         const struct lw_shape *page)
{
    struct lw_tiff_stack *stack = &image->stack;
    int fixed = stack->letters[0] == 'T' || stack->axes.extent[0] == 1;
    struct lw_shape shared = lw_shape_slice(&stack->axes, fixed, stack->axes.rank);
    int64_t count = 1;
    for (int64_t start = stack->is_one_page ? 1 : lw_shape_count(&stack->axes);
         start < (int64_t)image->pages.count; count++) {
        struct lw_tiff_stack next =
            lw_tiff_stack_of(description_of(tiff, image->pages.items[start]->directory), page);
        if (!next.is_series && count == 1)
            return;
        struct lw_shape own =
            lw_shape_slice(&next.axes, MIN(fixed, next.axes.rank), next.axes.rank);
        if (stack->is_one_page || next.is_one_page || !lw_shape_equal(&own, &shared)) {
            stack->problem = "has several of tifffile's series, which are no one stack";
            return;
        }
        start += MIN(lw_shape_count(&next.axes), (int64_t)image->pages.count);
    }
    if (fixed || count == 1)
        return;
    struct lw_tiff_stack each = *stack;
    stack->axes = (struct lw_shape){.rank = each.axes.rank + 1, .extent = {count}};
    memcpy(stack->axes.extent + 1, each.axes.extent, (size_t)each.axes.rank * sizeof(int64_t));
    stack->letters[0] = '?';
    memcpy(stack->letters + 1, each.letters, LW_MAX_RANK - 1);
}

static void find_stack(struct lw_arena *arena, struct lw_tiff *tiff, struct lw_tiff_image *image)
{
    const struct lw_tiff_place *first = image->pages.items[0];
    if (first->failure)
        return;
    struct lw_array page = lw_tiff_page_array(&first->page);
    const char *description = description_of(tiff, first->directory);
    image->stack = lw_tiff_stack_of(description, &page.shape);
    if (lw_tiff_is_imagej(description) && !image->stack.problem)
        image->stack.problem =
            lw_imagej_find_calibration(arena, description, &page, &image->calibration);
    if (image->stack.is_series && image->stack.axes.rank > 0)
        stack_series(tiff, image, &page.shape);
    if (image->stack.is_one_page && image->pages.count == 1 && first->page.dense_start)
        add_following_pages(arena, tiff->file, image);
}

bool lw_tiff_find_images(struct lw_arena *arena, struct lw_tiff *tiff, bool heeds_description,
                         struct lw_tiff_images *images, struct lw_error *error)
{
    struct lw_tiff_chain chain = {0};
    uint64_t first = TIFFCurrentDirOffset(tiff->handle);
    if (!walk_chain(arena, tiff, &chain, error))
        return false;
    if (heeds_description)
        lw_ome_find_images(arena, description_of(tiff, first), tiff->file->path, &chain, images);
    if (images->all.count > 0)
        return true;
    group_pages(arena, &chain, false, images);
    if (images->all.count == 0)
        group_pages(arena, &chain, true, images);
    find_previews(images);
    for (size_t i = 0; heeds_description && i < images->all.count; i++)
        find_stack(arena, tiff, &images->all.items[i]);
    return true;
}
