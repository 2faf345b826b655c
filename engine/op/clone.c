// One walk both copies and signs. A field that is added to an op must be signed here.
#include "op/clone.h"

#include <string.h>

#include "base/names.h"

struct copier {
    struct lw_arena *arena;
    const struct lw_op *original;
    struct lw_op_copy *copy;
    struct lw_names terms; // each a struct term, by the address of the original
};

struct term {
    struct lw_expr expr;
    int64_t number;
};

static void sign_bytes(struct copier *copier, const void *bytes, size_t count)
{
    LW_PUSH(copier->arena, copier->copy->signature, (int64_t)count);
    for (size_t done = 0; done < count; done += sizeof(int64_t)) {
        int64_t word = 0;
        memcpy(&word, (const char *)bytes + done,
               count - done < sizeof word ? count - done : sizeof word);
        LW_PUSH(copier->arena, copier->copy->signature, word);
    }
}

#define SIGN(copier, ...) \
    sign_bytes(copier, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}))

static void sign_shape(struct copier *copier, const struct lw_shape *shape)
{
    sign_bytes(copier, shape->extent, (size_t)shape->rank * sizeof *shape->extent);
}

static void sign_view(struct copier *copier, const struct lw_view *view)
{
    sign_shape(copier, &view->shape);
    sign_bytes(copier, view->stride, (size_t)view->shape.rank * sizeof *view->stride);
    SIGN(copier, view->dtype, view->iteration_stride, view->offset, view->gather_extent,
         view->gather_stride);
}

static const char *copy_text(struct copier *copier, const char *text)
{
    sign_bytes(copier, text, text ? strlen(text) + 1 : 0);
    return text ? lw_arena_string(copier->arena, text, strlen(text)) : NULL;
}

// A shared subtree is walked once, and stays shared.
static struct term *copy_expr(struct copier *copier, const struct lw_expr *expr)
{
    const char *address = lw_arena_format(copier->arena, "%p", (const void *)expr);
    struct term *term = lw_names_find(&copier->terms, address);
    if (term)
        return term;
    term = LW_NEW(copier->arena, struct term);
    term->expr = *expr;
    int64_t args[LW_COUNT(expr->args)] = {0};
    for (size_t i = 0; i < LW_COUNT(args) && expr->args[i]; i++) {
        const struct term *arg = copy_expr(copier, expr->args[i]);
        term->expr.args[i] = &arg->expr;
        args[i] = arg->number;
    }
    lw_names_add(&copier->terms, copier->arena, address, term);
    term->number = (int64_t)copier->terms.count;
    sign_bytes(copier, args, sizeof args);
    sign_bytes(copier, &expr->constant, sizeof expr->constant);
    SIGN(copier, expr->kind, expr->dtype, (int64_t)expr->input, (int64_t)expr->integer, expr->axis);
    return term;
}

static void sign_blas(struct copier *copier, const struct lw_blas *blas)
{
    SIGN(copier, blas->routine, blas->op_a, blas->op_b, blas->side, blas->triangle, blas->diagonal,
         blas->tf32);
    sign_bytes(copier, &blas->alpha, sizeof blas->alpha);
    sign_bytes(copier, &blas->beta, sizeof blas->beta);
}

static struct lw_user_source copy_source(struct copier *copier, struct lw_user_source source)
{
    source.text = copy_text(copier, source.text);
    source.file = copy_text(copier, source.file);
    SIGN(copier, source.first_line);
    return source;
}

static const struct lw_user_kernel *copy_kernel(struct copier *copier,
                                                const struct lw_user_kernel *kernel)
{
    struct lw_user_kernel *copy = lw_arena_copy(copier->arena, kernel, sizeof *kernel);
    struct lw_kernel_arg *args =
        LW_NEW_ARRAY(copier->arena, struct lw_kernel_arg, kernel->arg_count);
    copy->entry = copy_text(copier, kernel->entry);
    copy->cuda = copy_source(copier, kernel->cuda);
    copy->opencl = copy_source(copier, kernel->opencl);
    copy->args = args;
    for (size_t i = 0; i < kernel->arg_count; i++) {
        args[i] = kernel->args[i];
        SIGN(copier, args[i].dtype);
        sign_bytes(copier, args[i].bytes, sizeof args[i].bytes);
    }
    sign_bytes(copier, kernel->grid, sizeof kernel->grid);
    sign_bytes(copier, kernel->group, sizeof kernel->group);
    return copy;
}

static const struct lw_op *copy_op(struct copier *copier, const struct lw_op *op);

static void copy_work(struct copier *copier, struct lw_op *op)
{
    switch (op->kind) {
    case LW_OP_COPY:
        SIGN(copier, op->copy);
        break;
    case LW_OP_MAP: {
        const struct term *root = copy_expr(copier, op->map);
        op->map = &root->expr;
        SIGN(copier, root->number, op->fold.kind);
        sign_shape(copier, &op->fold.shape);
        break;
    }
    case LW_OP_FFT:
        sign_shape(copier, &op->fft.size);
        SIGN(copier, op->fft.inverse);
        break;
    case LW_OP_BLAS:
        sign_blas(copier, &op->blas);
        break;
    case LW_OP_KERNEL:
        op->kernel = copy_kernel(copier, op->kernel);
        break;
    case LW_OP_FUSED_FFT:
        op->fused.load = copy_op(copier, op->fused.load);
        op->fused.transform = copy_op(copier, op->fused.transform);
        op->fused.store = copy_op(copier, op->fused.store);
        break;
    }
}

static const struct lw_op *copy_op(struct copier *copier, const struct lw_op *op)
{
    struct lw_op *copy = lw_arena_copy(copier->arena, op, sizeof *op);
    struct lw_view *inputs = LW_NEW_ARRAY(copier->arena, struct lw_view, op->input_count);
    copy->inputs = inputs;
    SIGN(copier, op->kind, (int64_t)op->input_count, op->iterations, op->in_place);
    sign_view(copier, &op->output);
    for (size_t i = 0; i < op->input_count; i++) {
        inputs[i] = op->inputs[i];
        sign_view(copier, &inputs[i]);
    }
    copy_work(copier, copy);
    return copy;
}

static void copy_all(void *context)
{
    struct copier *copier = context;
    copier->copy = LW_NEW(copier->arena, struct lw_op_copy);
    copier->copy->arena = copier->arena;
    copier->copy->op = *copy_op(copier, copier->original);
}

struct lw_op_copy *lw_op_copy(const struct lw_op *op)
{
    struct copier copier = {lw_arena_create(), .original = op};
    if (copier.arena && lw_arena_guard(copier.arena, copy_all, &copier))
        return copier.copy;
    lw_arena_destroy(copier.arena);
    return NULL;
}

bool lw_op_copies_equal(const struct lw_op_copy *a, const struct lw_op_copy *b)
{
    return a->signature.count == b->signature.count &&
           memcmp(a->signature.items, b->signature.items,
                  a->signature.count * sizeof *a->signature.items) == 0;
}
