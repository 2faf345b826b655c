// Checks a call's memory against the contract in device/backend.h. Each check returns the rule that
// is broken, or NULL.
#include "device/device.h"

static const char *check_memory(const struct lw_op *op, const struct lw_view *view,
                                const struct lw_memory *memory, bool on_host, bool may_be_pinned)
{
    if (!memory)
        return "an operand has no memory";
    if (on_host && !memory->host)
        return "an operand is not where the host can reach it";
    if (!on_host && (!memory->handle || (memory->kind == LW_MEMORY_PINNED && !may_be_pinned)))
        return "an operand is not on the device";
    if (op->kind != LW_OP_COPY && (uintptr_t)memory->host % LW_ALIGNMENT != 0)
        return "an operand's memory is not aligned";
    if (lw_view_reach(view, op->iterations) > memory->bytes)
        return "a view would overrun its memory";
    return NULL;
}

static bool same_memory(const struct lw_memory *a, const struct lw_memory *b)
{
    return a->host ? a->host == b->host : a->handle == b->handle;
}

static bool may_be_replaced(const struct lw_op *op, size_t input)
{
    return op->in_place && lw_op_may_overwrite(op, input) &&
           (op->iterations == 1 ||
            op->inputs[input].iteration_stride == op->output.iteration_stride);
}

static const char *check_sharing(const struct lw_op *op, const struct lw_bindings *bindings,
                                 size_t output)
{
    for (size_t i = 0; i < output; i++)
        if (same_memory(bindings->outputs[i], bindings->outputs[output]))
            return "two outputs have the same memory";
    bool shared = false;
    for (size_t i = 0; i < op->input_count; i++) {
        if (!same_memory(bindings->inputs[i], bindings->outputs[output]))
            continue;
        if (!may_be_replaced(op, i))
            return "the output would overwrite an input";
        shared = true;
    }
    return op->in_place && !shared ? "an op in place was given other memory for its output" : NULL;
}

static const char *check_bindings(const struct lw_op *op, const struct lw_bindings *bindings,
                                  const struct lw_device_info *device)
{
    if (bindings->iterations < 1 || bindings->iterations > op->iterations)
        return "the iterations are not from 1 to those prepared";
    bool copies = op->kind == LW_OP_COPY;
    bool to_host = device->shares_host_memory || (copies && op->copy == LW_COPY_TO_HOST);
    bool from_host = device->shares_host_memory || (copies && op->copy == LW_COPY_TO_DEVICE);
    bool reaches = device->reaches_pinned_memory && !copies;
    const char *broken = NULL;
    for (size_t i = 0; i < lw_op_output_count(op) && !broken; i++)
        broken = check_memory(op, lw_op_output(op, i), bindings->outputs[i], to_host, reaches);
    for (size_t i = 0; i < op->input_count && !broken; i++)
        broken = check_memory(op, &op->inputs[i], bindings->inputs[i], from_host, reaches);
    for (size_t i = 0; i < lw_op_output_count(op) && !broken; i++)
        broken = check_sharing(op, bindings, i);
    return broken;
}

bool lw_bindings_validate(const struct lw_op *op, const struct lw_bindings *bindings,
                          const struct lw_device_info *device, struct lw_error *error)
{
    const char *broken = check_bindings(op, bindings, device);
    return !broken ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "internal error: misuse of an op: %s", broken);
}
