#include "io/formats/tiff/internal.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t imagej_count(const char *description, const char *key)
{
    const char *found = strstr(description, key);
    int64_t count = found ? strtoll(found + strlen(key), NULL, 10) : 1;
    return count > 1 ? count : 1;
}

void lw_tiff_stack_add(struct lw_tiff_stack *stack, char letter, int64_t extent)
{
    if (extent <= 1)
        return;
    stack->letters[stack->axes.rank] = letter;
    stack->axes.extent[stack->axes.rank++] = extent;
}

// Reads the order of the letters C, Z and T, the fastest first. False if there are other letters.
static bool imagej_order(const char *description, char order[static 3])
{
    const char *stated = strstr(description, "\norder=");
    stated = stated ? stated + strlen("\norder=") : "default";
    stated += strncasecmp(stated, "xy", 2) == 0 ? 2 : 0;
    stated = strncasecmp(stated, "default", strlen("default")) == 0 ? "czt" : stated;
    for (int i = 0; i < 3 && stated[i]; i++)
        order[i] = (char)toupper((unsigned char)stated[i]);
    return memchr(order, 'C', 3) && memchr(order, 'Z', 3) && memchr(order, 'T', 3);
}

// Lines of key=value. Bio-Formats counts the colours of a page as channels. As in ImageJ, sizes
// that do not make up the count of images are passed over.
static struct lw_tiff_stack imagej_stack(const char *description, const struct lw_shape *page)
{
    struct lw_shape sizes = {3,
                             {imagej_count(description, "\nframes="),
                              imagej_count(description, "\nslices="),
                              imagej_count(description, "\nchannels=")}};
    int64_t images = imagej_count(description, "\nimages=");
    struct lw_tiff_stack stack = {.is_one_page = true};
    int64_t count = lw_shape_fits(&sizes, LW_U8) ? lw_shape_count(&sizes) : INT64_MAX;
    if (page->rank > 2 && page->extent[0] == sizes.extent[2] && count / sizes.extent[2] == images) {
        count = images;
        sizes.extent[2] = 1;
    }
    if (!strstr(description, "\nimages=") && count < INT64_MAX)
        images = count;
    if (images % count != 0 || count == INT64_MAX) {
        lw_tiff_stack_add(&stack, '?', images);
        return stack;
    }
    char order[3] = "";
    if (!imagej_order(description, order))
        return (struct lw_tiff_stack){.problem =
                                          "has an unknown 'order' in its ImageJ description"};
    lw_tiff_stack_add(&stack, '?', images / count);
    for (int i = 2; i >= 0; i--)
        lw_tiff_stack_add(&stack, order[i], sizes.extent[(order[i] != 'T') + (order[i] == 'C')]);
    return stack;
}

// JSON with the whole array's "shape", in which a page's planes may come last.
static struct lw_tiff_stack shaped_stack(const json_t *root, const struct lw_shape *page)
{
    const json_t *list = json_object_get(root, "shape");
    struct lw_shape whole = {
        .rank = json_array_size(list) <= LW_MAX_RANK ? (int)json_array_size(list) : 0};
    for (int axis = 0; axis < whole.rank; axis++) {
        whole.extent[axis] = json_integer_value(json_array_get(list, (size_t)axis));
        if (whole.extent[axis] < 1)
            whole.rank = 0;
    }
    struct lw_tiff_stack stack = {.is_one_page = json_is_true(json_object_get(root, "truncated")),
                                  .is_series = whole.rank > 0};
    if (whole.rank <= page->rank || !lw_shape_fits(&whole, LW_U8))
        return stack;
    struct lw_shape last = lw_shape_slice(&whole, whole.rank - page->rank, whole.rank);
    if (lw_shape_count(&last) != lw_shape_count(page) ||
        (page->rank == 2 && !lw_shape_equal(&last, page)))
        return stack;
    stack.axes = lw_shape_slice(&whole, 0, whole.rank - page->rank);
    const char *letters = json_string_value(json_object_get(root, "axes"));
    if (letters && strlen(letters) == (size_t)whole.rank)
        snprintf(stack.letters, sizeof stack.letters, "%.*s",
                 page->rank == 2 ? whole.rank : stack.axes.rank, letters);
    return stack;
}

bool lw_tiff_is_imagej(const char *description)
{
    return strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0 ||
           strncmp(description, "SCIFIO=", strlen("SCIFIO=")) == 0;
}

struct lw_tiff_stack lw_tiff_stack_of(const char *description, const struct lw_shape *page)
{
    if (lw_tiff_is_imagej(description))
        return imagej_stack(description, page);
    json_t *root = json_loads(description, 0, NULL);
    struct lw_tiff_stack stack = shaped_stack(root, page);
    json_decref(root);
    return stack;
}

struct lw_shape lw_tiff_stack_inner(const struct lw_tiff_stack *stack)
{
    return lw_shape_slice(&stack->axes, stack->axes.rank > 0, stack->axes.rank);
}

int64_t lw_tiff_stack_cut(struct lw_tiff_stack *stack, int64_t pages)
{
    for (int axis = 0; axis < stack->axes.rank; axis++) {
        struct lw_shape faster = lw_shape_slice(&stack->axes, axis + 1, stack->axes.rank);
        int64_t steps = pages / lw_shape_count(&faster);
        stack->axes.extent[axis] = steps > 0 ? steps : 1;
        if (steps > 0)
            return lw_shape_count(&stack->axes);
    }
    return pages;
}

struct lw_shape lw_tiff_stack_shape(const struct lw_tiff_stack *stack, int64_t pages,
                                    const struct lw_shape *page)
{
    struct lw_shape shape = stack->axes;
    struct lw_shape inner_axes = lw_tiff_stack_inner(stack);
    int64_t inner = lw_shape_count(&inner_axes);
    if (shape.rank > 0 && pages % inner == 0)
        shape.extent[0] = pages / inner;
    else
        shape = (struct lw_shape){.rank = pages > 1, .extent = {pages}};
    for (int axis = 0; axis < page->rank; axis++)
        shape.extent[shape.rank++] = page->extent[axis];
    return shape;
}
