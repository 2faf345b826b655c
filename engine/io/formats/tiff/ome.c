#include "io/formats/tiff/internal.h"

#include <inttypes.h>
#include <string.h>

struct source {
    struct lw_arena *arena;
    const struct lw_ome *ome;
    const struct lw_tiff_chain *chain;
    const char *own_name; // by which the XML knows this file, or NULL
    int64_t unclaimed;    // pages left; bounds the work if images claim the same ones
};

// The planes of an image.
struct layout {
    int dimensions[LW_OME_RANK]; // the slowest first
    int64_t size[LW_OME_RANK];   // by dimension
    int64_t planes;
};

// A file that was renamed is still known by its UUID, or by being the only one that is named.
static const char *find_own_name(const struct lw_ome *ome, const char *path)
{
    const char *only = NULL;
    bool several = false;
    LW_EACH (image, ome->images)
        LW_EACH (run, image->runs) {
            if (ome->uuid && run->uuid && strcmp(ome->uuid, run->uuid) == 0)
                return run->file;
            several |= !run->file || (only && strcmp(only, run->file) != 0);
            only = run->file;
        }
    if (only && !several)
        return only;
    return path ? lw_path_name(path) : NULL;
}

static bool is_here(const struct source *source, const struct lw_ome_run *run)
{
    const char *uuid = source->ome->uuid;
    return (!run->uuid && !run->file) || (uuid && run->uuid && strcmp(uuid, run->uuid) == 0) ||
           (source->own_name && run->file && strcmp(source->own_name, run->file) == 0);
}

// The order is written with the fastest dimension first, after X and Y.
static bool find_layout(const struct source *source, const struct lw_ome_image *stated,
                        struct layout *layout)
{
    const char *order = stated->order;
    if (!order || strlen(order) != 2 + LW_OME_RANK || strncmp(order, "XY", 2) != 0)
        return false;
    int64_t samples =
        stated->samples ? stated->samples : source->chain->places.items[0].page.planes;
    memcpy(layout->size, stated->size, sizeof layout->size);
    if (samples > 0 && layout->size[LW_OME_C] % samples == 0)
        layout->size[LW_OME_C] /= samples;
    layout->planes = 1;
    for (int dimension = 0; dimension < LW_OME_RANK; dimension++) {
        const char *letter = strchr(order, LW_OME_DIMENSIONS[dimension]);
        if (!letter || layout->size[dimension] < 1 ||
            __builtin_mul_overflow(layout->planes, layout->size[dimension], &layout->planes))
            return false;
        layout->dimensions[order + 1 + LW_OME_RANK - letter] = dimension;
    }
    return true;
}

// 1 unless an annotation splits the dimension.
static int64_t modulo_of(const struct source *source, const struct lw_ome_image *stated,
                         int dimension, int64_t size)
{
    LW_EACH (id, stated->annotations) {
        const struct lw_ome_modulo *modulo = lw_names_find(&source->ome->modulos, *id);
        if (modulo && modulo->size[dimension] > 0 && size % modulo->size[dimension] == 0)
            return modulo->size[dimension];
    }
    return 1;
}

static void find_axes(const struct source *source, const struct lw_ome_image *stated,
                      const struct layout *layout, struct lw_tiff_image *image)
{
    for (int i = 0; i < LW_OME_RANK; i++) {
        int dimension = layout->dimensions[i];
        int64_t size = layout->size[dimension];
        int64_t inner = modulo_of(source, stated, dimension, size);
        lw_tiff_stack_add(&image->stack, LW_OME_DIMENSIONS[dimension], size / inner);
        lw_tiff_stack_add(&image->stack, '?', inner);
        if (dimension == LW_OME_C && inner == 1 && (int64_t)stated->channels.count == size)
            image->channels = stated->channels.items;
    }
    LW_EACH (name, stated->channels)
        image->channels = *name ? image->channels : NULL;
}

// -1 if it is outside the image.
static int64_t first_plane(const struct layout *layout, const struct lw_ome_run *run)
{
    int64_t plane = 0;
    for (int i = 0; i < LW_OME_RANK; i++) {
        int dimension = layout->dimensions[i];
        if (run->first[dimension] < 0 || run->first[dimension] >= layout->size[dimension])
            return -1;
        plane = plane * layout->size[dimension] + run->first[dimension];
    }
    return plane;
}

// The planes that a run has in this file.
static int64_t count_present(const struct source *source, const struct layout *layout,
                             const struct lw_ome_run *run)
{
    int64_t first = first_plane(layout, run);
    int64_t pages = (int64_t)source->chain->places.count - run->page;
    return first < 0 || run->page < 0 ? 0
                                      : MAX(MIN(MIN(run->count, pages), layout->planes - first), 0);
}

// Takes the planes up to the first that is missing. An acquisition that was stopped has none after
// that step of its slowest axis. Returns what is wrong, or NULL.
static const char *take_planes(struct source *source, const struct lw_ome_image *stated,
                               const struct layout *layout, struct lw_tiff_image *image)
{
    int64_t present = 0;
    int64_t end = 0;
    LW_EACH (run, stated->runs)
        present += count_present(source, layout, run);
    if ((source->unclaimed -= present) < 0)
        return "has OME-XML that gives its pages to several planes";
    image->pages.items =
        LW_NEW_ARRAY(source->arena, const struct lw_tiff_place *, (size_t)present + 1);
    LW_EACH (run, stated->runs) {
        int64_t first = first_plane(layout, run);
        int64_t count = count_present(source, layout, run);
        for (int64_t i = 0; i < count && first + i < present; i++)
            image->pages.items[first + i] = &source->chain->places.items[run->page + i];
        end = MAX(end, count ? first + count : 0);
    }
    while (image->pages.items[image->pages.count])
        image->pages.count++;
    int64_t whole = (int64_t)image->pages.count;
    struct lw_shape inner = lw_tiff_stack_inner(&image->stack);
    if (whole > 0 && (end - 1) / lw_shape_count(&inner) <= whole / lw_shape_count(&inner))
        return NULL;
    return lw_arena_format(source->arena,
                           "lacks plane %" PRId64 " of the %" PRId64 " in its OME-XML", whole,
                           layout->planes);
}

static const char *in_a_set(const struct source *source, const char *what, const char *file)
{
    return lw_arena_format(source->arena,
                           "is one of a set of OME-TIFF files, with %s in '%s'; join them into one "
                           "with Bio-Formats' bfconvert",
                           what, file ? file : "another");
}

// False if all the image's planes are in other files, as for another position of the stage.
static bool find_image(struct source *source, struct lw_ome_image stated,
                       struct lw_tiff_image *image)
{
    const struct lw_ome_run *elsewhere = NULL;
    bool any_here = false;
    if (stated.runs.count == 0 && source->ome->images.count == 1)
        LW_PUSH(source->arena, stated.runs, (struct lw_ome_run){.count = INT32_MAX});
    LW_EACH (run, stated.runs) {
        any_here |= is_here(source, run);
        elsewhere = elsewhere || is_here(source, run) ? elsewhere : run;
    }
    struct layout layout;
    if (elsewhere) {
        image->stack.problem = in_a_set(source, "other planes", elsewhere->file);
    } else if (!find_layout(source, &stated, &layout)) {
        image->stack.problem = "has OME-XML with impossible sizes or an unknown DimensionOrder";
    } else {
        find_axes(source, &stated, &layout, image);
        image->stack.problem = take_planes(source, &stated, &layout, image);
    }
    return any_here;
}

static bool is_preview(const struct lw_tiff_image *image)
{
    return image->pages.count == 1 && (image->pages.items[0]->is_reduced ||
                                       (image->name && (strcasestr(image->name, "thumbnail") ||
                                                        strcasestr(image->name, "preview"))));
}

void lw_ome_find_images(struct lw_arena *arena, const char *description, const char *path,
                        const struct lw_tiff_chain *chain, struct lw_tiff_images *images)
{
    const struct lw_ome *ome = lw_ome_parse(arena, description);
    if (!ome)
        return;
    struct source source = {arena, ome, chain, find_own_name(ome, path),
                            2 * (int64_t)chain->places.count};
    struct lw_names names = {0};
    for (size_t i = 0; !ome->fault && i < ome->images.count; i++) {
        struct lw_tiff_image image = {.name = ome->images.items[i].name};
        if (!find_image(&source, ome->images.items[i], &image))
            continue;
        image.is_preview = images->all.count > 0 && is_preview(&image);
        // A name must tell its image from all others, and from their numbers.
        if (!image.name || !image.name[strspn(image.name, "0123456789")] ||
            lw_names_add(&names, arena, image.name, images))
            image.name = lw_arena_format(arena, "%zu", images->all.count);
        LW_PUSH(arena, images->all, image);
    }
    if (images->all.count > 0)
        return;
    const char *problem = "has OME-XML that gives no image its pages";
    if (ome->fault)
        problem = lw_arena_format(arena, "has damaged OME-XML (%s)", ome->fault);
    else if (ome->metadata_file)
        problem = in_a_set(&source, "its description", ome->metadata_file);
    LW_PUSH(arena, images->all, (struct lw_tiff_image){"0", .stack.problem = problem});
}
