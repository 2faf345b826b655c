#include "node/builder.h"
#include "node/labels.h"
#include "nodes/nodes.h"

static void infer(struct lw_infer *infer)
{
    const struct lw_argument *inputs = lw_infer_argument(infer, "in");
    size_t count = lw_infer_wire_count(infer, "in");
    for (size_t i = 1; i < count; i++)
        if (!lw_infer_alike(infer, "in", &inputs[0], &inputs[i]))
            return;
    struct lw_array result = {.dtype = inputs->array.dtype, .shape = inputs->array.shape};
    infer->result->needs_any_input = true;
    if (lw_infer_alternatives(infer, inputs, count, -1, true, &result))
        lw_infer_measured(infer, &result);
}

static struct lw_operand lower(struct lw_builder *builder)
{
    return lw_build_choice(builder, "in");
}

static const struct lw_port ports[] = {
    {.key = "in", .arity = LW_WIRE_LIST, .help = "Arrays of one dtype and shape."},
    LW_RESULT_PORTS,
    {0},
};

const struct lw_node_type lw_node_select = {
    .name = "Select",
    .summary = "Gives the first of its inputs that is present.",
    .ports = ports,
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower,
};
