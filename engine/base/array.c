#include "base/array.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool lw_shape_fits(const struct lw_shape *shape, enum lw_dtype dtype)
{
    int64_t bytes = (int64_t)lw_dtype_size(dtype);
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] && __builtin_mul_overflow(bytes, shape->extent[axis], &bytes))
            return false;
    return true;
}

int64_t lw_shape_count(const struct lw_shape *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= shape->extent[axis];
    return count;
}

size_t lw_shape_bytes(const struct lw_shape *shape, enum lw_dtype dtype)
{
    return (size_t)lw_shape_count(shape) * lw_dtype_size(dtype);
}

bool lw_shape_equal(const struct lw_shape *a, const struct lw_shape *b)
{
    return a->rank == b->rank &&
           memcmp(a->extent, b->extent, (size_t)a->rank * sizeof a->extent[0]) == 0;
}

struct lw_shape lw_shape_slice(const struct lw_shape *shape, int first, int end)
{
    struct lw_shape slice = {.rank = end - first};
    memcpy(slice.extent, shape->extent + first, (size_t)slice.rank * sizeof slice.extent[0]);
    return slice;
}

static int64_t extent_from_end(const struct lw_shape *shape, int back)
{
    return back <= shape->rank ? shape->extent[shape->rank - back] : 1;
}

bool lw_shape_broadcast(const struct lw_shape *a, const struct lw_shape *b, struct lw_shape *both)
{
    struct lw_shape result = {.rank = a->rank > b->rank ? a->rank : b->rank};
    for (int back = 1; back <= result.rank; back++) {
        int64_t of_a = extent_from_end(a, back);
        int64_t of_b = extent_from_end(b, back);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return false;
        result.extent[result.rank - back] = of_a == 1 ? of_b : of_a;
    }
    *both = result;
    return true;
}

double lw_array_rate(const struct lw_array *array)
{
    const struct lw_axis *axis = array->shape.rank ? array->axes[array->shape.rank - 1] : NULL;
    return axis && axis->unit && strcmp(axis->unit, "s") == 0 ? 1 / fabs(axis->step) : 0;
}

struct lw_phrase lw_shape_phrase(const struct lw_shape *shape)
{
    struct lw_phrase phrase = {"["};
    for (int axis = 0; axis < shape->rank; axis++)
        lw_phrase_add(&phrase, "%s%" PRId64, axis ? ", " : "", shape->extent[axis]);
    lw_phrase_add(&phrase, "]");
    return phrase;
}

struct lw_phrase lw_array_phrase(const struct lw_array *array)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%s %s", lw_dtype_name(array->dtype),
                  lw_shape_phrase(&array->shape).text);
    return phrase;
}
