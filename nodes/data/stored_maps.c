#include "nodes/data/data.h"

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

// One item of the source, seen in the array's shape. For complex pairs it shows the real parts.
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

// What a sink must be given to store `values`.
static struct lw_operand encode(struct lw_builder *builder, struct lw_operand values,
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

void lw_build_storing(struct lw_builder *builder, const struct lw_sink *sink,
                      const struct lw_writing *writing, struct lw_operand values)
{
    const struct lw_storage *storage = &writing->plan.storage;
    enum lw_dtype dtype = values.view.dtype;
    if (!lw_storage_can_lose(storage, dtype)) {
        lw_build_sink(builder, sink, encode(builder, values, storage));
        return;
    }
    struct lw_storage unconverted = {storage->paired ? lw_dtype_real(dtype) : dtype, storage->order,
                                     .paired = storage->paired, .full_scale = storage->full_scale};
    values = encode(builder, values, &unconverted);
    struct lw_sink narrower = lw_narrowing_sink(builder->arena, sink, writing, &values.view);
    lw_build_sink(builder, &narrower, values);
}
