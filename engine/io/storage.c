#include "io/storage.h"

const char *const lw_stored_choices[] = {
    "i8",   "u8",   "i16", "u16", "i32",  "u32", "i64", "u64", "f32", "f64", "c64",
    "c128", "bool", "ci8", "cu8", "ci16", "SGL", "DBL", "CSG", "CDB", NULL,
};

// A choice that is no dtype is "c" and the dtype of its parts.
struct lw_storage lw_storage_of_choice(int choice)
{
    const char *name = lw_stored_choices[choice];
    struct lw_storage storage = {0};
    if (!lw_dtype_parse(name, &storage.dtype))
        storage.paired = lw_dtype_parse(name + 1, &storage.dtype);
    if (storage.paired && storage.dtype == LW_U8)
        storage.zero = UINT8_MAX / 2.0;
    return storage;
}

int64_t lw_storage_size(const struct lw_storage *storage)
{
    return (int64_t)lw_dtype_size(storage->dtype) * (storage->paired ? 2 : 1);
}

int lw_stored_axis(enum lw_order order, int rank, int axis)
{
    if (order == LW_COLUMN_MAJOR)
        return rank - 1 - axis;
    return order == LW_INTERLEAVED ? (axis + 1) % rank : axis;
}

struct lw_nesting lw_storage_nesting(enum lw_order order, const struct lw_shape *shape, int axis)
{
    struct lw_nesting nesting = {1, 1};
    int place = lw_stored_axis(order, shape->rank, axis);
    for (int other = 0; other < shape->rank; other++) {
        int other_place = lw_stored_axis(order, shape->rank, other);
        if (other_place < place)
            nesting.outer *= shape->extent[other];
        else if (other_place > place)
            nesting.inner *= shape->extent[other];
    }
    return nesting;
}

static bool is_scaled(const struct lw_storage *storage)
{
    return storage->zero != 0 || storage->full_scale != 0;
}

// The precision in which to scale numbers that become, or were, values of this dtype.
static enum lw_dtype working_dtype(const struct lw_storage *storage, enum lw_dtype of_values)
{
    return is_scaled(storage) || storage->paired ? lw_dtype_real(of_values) : of_values;
}

static const struct lw_expr *decode(struct lw_arena *arena, const struct lw_storage *storage,
                                    size_t input, enum lw_dtype of_values)
{
    const struct lw_expr *x = lw_expr_input(arena, input, storage->dtype);
    if (storage->swapped)
        x = lw_expr_swap_bytes(arena, x);
    x = lw_expr_cast(arena, x, working_dtype(storage, of_values));
    x = lw_expr_offset(arena, x, (struct lw_number){.real = -storage->zero});
    return storage->full_scale != 0 ? lw_expr_scale(arena, x, 1 / storage->full_scale) : x;
}

// One item of the source, seen in the array's shape. Of pairs it shows the real parts.
static struct lw_operand stored_item(struct lw_builder *builder, const struct lw_source *source,
                                     const struct lw_storage *storage)
{
    const struct lw_shape *shape = &builder->result->shape;
    int64_t parts = storage->paired ? 2 : 1;
    struct lw_shape stored = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++) {
        int place = lw_stored_axis(storage->order, shape->rank, axis);
        stored.extent[place] = shape->extent[axis] * (place == shape->rank - 1 ? parts : 1);
    }
    struct lw_operand item = lw_build_source(builder, source, storage->dtype, &stored);
    item.view.shape = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        item.view.stride[axis] = parts * lw_storage_nesting(storage->order, shape, axis).inner;
    return item;
}

struct lw_operand lw_build_decoded(struct lw_builder *builder, const struct lw_source *source,
                                   const struct lw_storage *storage)
{
    struct lw_arena *arena = builder->arena;
    enum lw_dtype dtype = builder->result->dtype;
    struct lw_operand item = stored_item(builder, source, storage);
    const struct lw_expr *value = decode(arena, storage, 0, dtype);
    if (!storage->paired)
        return lw_build_apply(builder, lw_expr_cast(arena, value, dtype), item);

    struct lw_operand parts[] = {item, item};
    parts[1].view.offset++;
    value = lw_expr_complex(arena, value, decode(arena, storage, 1, dtype));
    return lw_build_map(builder, &builder->result->shape, lw_expr_cast(arena, value, dtype), parts,
                        LW_COUNT(parts));
}

// The real and imaginary parts of the values in turn, in one row.
static struct lw_operand parts_of(struct lw_builder *builder, struct lw_operand values)
{
    enum lw_dtype dtype = values.view.dtype;
    const struct lw_expr *x = lw_expr_input(builder->arena, 0, dtype);
    struct lw_operand parts =
        lw_build_apply(builder, lw_expr_cast(builder->arena, x, lw_dtype_complex(dtype)), values);
    parts.view = (struct lw_view){
        .dtype = lw_dtype_real(dtype),
        .shape = {.rank = 1, .extent = {2 * lw_shape_count(&parts.view.shape)}},
        .stride = {1},
        .iteration_stride = 2 * parts.view.iteration_stride,
        .offset = 2 * parts.view.offset,
    };
    return parts;
}

struct lw_operand lw_build_encoded(struct lw_builder *builder, struct lw_operand values,
                                   const struct lw_storage *storage)
{
    struct lw_arena *arena = builder->arena;
    int order[LW_MAX_RANK];
    for (int axis = 0; axis < values.view.shape.rank; axis++)
        order[lw_stored_axis(storage->order, values.view.shape.rank, axis)] = axis;
    values.view = lw_view_transpose(&values.view, order);
    if (storage->paired)
        values = parts_of(builder, values);

    const struct lw_expr *x = lw_expr_input(arena, 0, values.view.dtype);
    if (storage->full_scale != 0)
        x = lw_expr_scale(arena, x, storage->full_scale);
    x = lw_expr_offset(arena, x, (struct lw_number){.real = storage->zero});
    x = lw_expr_cast(arena, x, storage->dtype);
    return lw_build_apply(builder, storage->swapped ? lw_expr_swap_bytes(arena, x) : x, values);
}
