// One walk both copies an op and signs it. A member that is added to an op must be signed here, or
// by its kind's descriptor.
#include <string.h>

#include "op/descriptor.h"

void lw_sign_bytes(struct lw_op_clone *clone, const void *bytes, size_t count)
{
    LW_PUSH(clone->arena, clone->signature, (int64_t)count);
    for (size_t done = 0; done < count; done += sizeof(int64_t)) {
        int64_t word = 0;
        memcpy(&word, (const char *)bytes + done, MIN(count - done, sizeof word));
        LW_PUSH(clone->arena, clone->signature, word);
    }
}

void lw_sign_shape(struct lw_op_clone *clone, const struct lw_shape *shape)
{
    lw_sign_bytes(clone, shape->extent, (size_t)shape->rank * sizeof *shape->extent);
}

static void sign_view(struct lw_op_clone *clone, const struct lw_view *view)
{
    lw_sign_shape(clone, &view->shape);
    lw_sign_bytes(clone, view->stride, (size_t)view->shape.rank * sizeof *view->stride);
    LW_SIGN(clone, view->dtype, view->iteration_stride, view->offset, view->gather_extent,
            view->gather_stride);
}

static const struct lw_view *sign_views(struct lw_op_clone *clone, const struct lw_view *views,
                                        size_t count)
{
    struct lw_view *copies = LW_NEW_ARRAY(clone->arena, struct lw_view, count);
    LW_SIGN(clone, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = views[i];
        sign_view(clone, &views[i]);
    }
    return copies;
}

const struct lw_op *lw_sign_op(struct lw_op_clone *clone, const struct lw_op *op)
{
    struct lw_op *copy = lw_arena_copy(clone->arena, op, sizeof *op);
    LW_SIGN(clone, op->kind, op->iterations, op->in_place);
    sign_view(clone, &op->output);
    copy->extra_outputs = sign_views(clone, op->extra_outputs, op->extra_output_count);
    copy->inputs = sign_views(clone, op->inputs, op->input_count);
    lw_op_descriptor(op->kind)->sign(clone, copy);
    return copy;
}

struct cloning {
    struct lw_arena *arena;
    const struct lw_op *original;
    struct lw_op_clone *clone;
};

static void make_clone(void *context)
{
    struct cloning *cloning = context;
    cloning->clone = LW_NEW(cloning->arena, struct lw_op_clone);
    cloning->clone->arena = cloning->arena;
    cloning->clone->op = *lw_sign_op(cloning->clone, cloning->original);
}

struct lw_op_clone *lw_op_clone(const struct lw_op *op)
{
    struct cloning cloning = {lw_arena_create(), .original = op};
    if (cloning.arena && lw_arena_guard(cloning.arena, make_clone, &cloning))
        return cloning.clone;
    lw_arena_destroy(cloning.arena);
    return NULL;
}

bool lw_op_clones_equal(const struct lw_op_clone *a, const struct lw_op_clone *b)
{
    return a->signature.count == b->signature.count &&
           memcmp(a->signature.items, b->signature.items,
                  a->signature.count * sizeof *a->signature.items) == 0;
}
