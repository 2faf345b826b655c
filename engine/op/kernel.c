#include <string.h>

#include "op/descriptor.h"

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
    for (size_t i = 0; i < op->input_count; i++)
        if (!lw_view_is_dense(&op->inputs[i]) || op->inputs[i].offset != 0)
            return "a kernel takes dense inputs at offset 0";
    if (op->in_place)
        return "a kernel is in place";
    return op->kernel ? NULL : "a kernel has no source";
}

static const char *sign_text(struct lw_op_clone *clone, const char *text)
{
    lw_sign_bytes(clone, text, text ? strlen(text) + 1 : 0);
    return text ? lw_arena_string(clone->arena, text, strlen(text)) : NULL;
}

static void sign_source(struct lw_op_clone *clone, struct lw_user_source *source)
{
    source->text = sign_text(clone, source->text);
    source->file = sign_text(clone, source->file);
    LW_SIGN(clone, source->first_line);
}

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    struct lw_user_kernel *kernel = lw_arena_copy(clone->arena, op->kernel, sizeof *kernel);
    struct lw_kernel_arg *args =
        LW_NEW_ARRAY(clone->arena, struct lw_kernel_arg, kernel->arg_count);
    kernel->entry = sign_text(clone, kernel->entry);
    sign_source(clone, &kernel->cuda);
    sign_source(clone, &kernel->opencl);
    for (size_t i = 0; i < kernel->arg_count; i++) {
        args[i] = kernel->args[i];
        LW_SIGN(clone, args[i].dtype);
        lw_sign_bytes(clone, args[i].bytes, sizeof args[i].bytes);
    }
    lw_sign_bytes(clone, kernel->grid, sizeof kernel->grid);
    lw_sign_bytes(clone, kernel->work_group, sizeof kernel->work_group);
    kernel->args = args;
    op->kernel = kernel;
}

static bool has_inner_doubles(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
    for (size_t i = 0; i < op->kernel->arg_count; i++)
        if (lw_dtype_is_double(op->kernel->args[i].dtype))
            return true;
    return false;
}

static bool suits_backend(const struct lw_op *op, const char *backend, const char *id,
                          struct lw_error *error)
{
    bool is_cuda = strcmp(backend, "cuda") == 0;
    if (!is_cuda && strcmp(backend, "opencl") != 0)
        return lw_fail(error, LW_CODE_DEVICE, "it cannot run Kernel '%s'", id);
    return (is_cuda ? op->kernel->cuda : op->kernel->opencl).text ||
           lw_fail(error, LW_CODE_DEVICE, "Kernel '%s' has no '%s' source", id, backend);
}

const struct lw_op_descriptor lw_kernel_descriptor = {
    .name = "kernel",
    .check = check,
    .sign = sign,
    .runs_user_code = true,
    .has_inner_doubles = has_inner_doubles,
    .suits_backend = suits_backend,
};
