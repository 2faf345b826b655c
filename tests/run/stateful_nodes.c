#include "stateful_nodes.h"

#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

struct delay {
    int64_t samples;
};

static void infer(struct lw_infer *infer)
{
    lw_infer_moved(infer, &lw_infer_argument(infer, "in")->array);
}

static struct lw_operand lower_delay(struct lw_builder *builder)
{
    const struct delay *config = builder->config;
    struct lw_operand block = lw_build_input(builder, "in");
    int last = block.view.shape.rank - 1;
    const struct lw_axis *axis = builder->result->axes[last];
    struct lw_operand filled =
        axis ? lw_build_count(builder, &axis->count, block.view.shape.extent[last])
             : (struct lw_operand){0};
    struct lw_operand joined = lw_build_history(builder, config->samples, block, filled,
                                                lw_build_input(builder, "initial"));
    joined.view.shape = block.view.shape;
    return joined;
}

// Each element folds the whole of its row, with zeros in place of those after it.
static struct lw_operand lower_running_sum(struct lw_builder *builder)
{
    struct lw_arena *arena = builder->arena;
    struct lw_operand rows = lw_build_input(builder, "in");
    enum lw_dtype dtype = rows.view.dtype;
    struct lw_shape shape = rows.view.shape;
    int last = shape.rank - 1;
    rows.view.shape.extent[rows.view.shape.rank++] = shape.extent[last];
    rows.view.stride[last + 1] = rows.view.stride[last];
    rows.view.stride[last] = 0;
    const struct lw_expr *term = lw_expr_where(
        arena,
        lw_expr_binary(arena, LW_EXPR_LESS, lw_expr_index(arena, last),
                       lw_expr_index(arena, last + 1)),
        lw_expr_constant(arena, (struct lw_number){0}, dtype), lw_expr_input(arena, 0, dtype));

    struct lw_shape ends = shape;
    ends.extent[last] = 1;
    struct lw_operand parts[] = {
        lw_build_fold(builder, LW_FOLD_SUM, &rows.view.shape, 1, term, &rows, 1),
        lw_build_state(builder, LW_STATE_SCAN, dtype, &ends, lw_build_input(builder, "initial"))};
    const struct lw_expr *both = lw_expr_binary(arena, LW_EXPR_ADD, lw_expr_input(arena, 0, dtype),
                                                lw_expr_input(arena, 1, dtype));
    struct lw_operand sums = lw_build_map(builder, &shape, both, parts, LW_COUNT(parts));
    struct lw_operand latest = sums;
    latest.view.shape = ends;
    latest.view.offset = shape.extent[last] - 1;
    lw_build_update(builder, parts[1], latest);
    return sums;
}

static const struct lw_port ports[] = {
    {.key = "in"}, {.key = "initial", .optional = true, .seeds = true}, LW_RESULT_PORTS, {0}};

static const struct lw_param params[] = {
    {.key = "samples", LW_FIELD(LW_PARAM_INT, struct delay, samples), .min = 1, .required = true},
    {0},
};

static const struct lw_node_type delay = {
    .name = "Delay",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct delay),
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower_delay,
};

static const struct lw_node_type running_sum = {
    .name = "RunningSum",
    .ports = ports,
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower_running_sum,
};

#define ADDRESS(name) &lw_node_##name,

const struct lw_registry *stateful_nodes(void)
{
    static const struct lw_node_type *const types[] = {&delay, &running_sum,
                                                       LW_NODE_TYPES(ADDRESS) NULL};
    static const struct lw_registry registry = {.types = types};
    return &registry;
}
