#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

struct loop {
    int64_t count;
    bool counted;
};

static void infer(struct lw_infer *infer)
{
    struct loop *config = infer->config;
    config->counted = infer->result->is_counted = lw_infer_given(infer, "count");
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct loop *config = builder->config;
    lw_build_loop(builder, config->counted ? config->count : INT64_MAX);
    return (struct lw_operand){0};
}

static const struct lw_port ports[] = {
    {.key = "until",
     .kind = LW_PORT_CONDITION,
     .optional = true,
     .help = "End after the iteration in which this single value is true."},
    {0},
};

static const struct lw_param params[] = {
    {.key = "count", LW_FIELD(LW_PARAM_INT, struct loop, count), .help = "The most iterations."},
    {0},
};

static const struct lw_nested_map body = {"nodes", LW_NESTED_NODES, "The nodes that it repeats."};

const struct lw_node_type lw_node_loop = {
    .name = "Loop",
    .summary = "Repeats its nodes until a count, a condition, the end of a source or an error.",
    .ports = ports,
    .params = params,
    .nested = &body,
    .config_size = sizeof(struct loop),
    .role = LW_ROLE_LOOP,
    .infer = infer,
    .lower = lower,
};
