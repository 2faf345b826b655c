#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

struct loop {
    int64_t count;
    bool counted;
};

static void infer(struct lw_infer *infer)
{
    ((struct loop *)infer->config)->counted = lw_infer_given(infer, "count");
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct loop *config = builder->config;
    lw_build_loop(builder, config->counted ? config->count : INT64_MAX);
    return (struct lw_operand){0};
}

static const struct lw_param params[] = {
    {.key = "count", LW_FIELD(LW_PARAM_INT, struct loop, count), .help = "The most iterations."},
    {0},
};

const struct lw_node_type lw_node_loop = {
    .name = "Loop",
    .summary =
        "Repeats its nodes until the count, the end of a source, an error or a stop request.",
    .params = params,
    .config_size = sizeof(struct loop),
    .role = LW_ROLE_LOOP,
    .infer = infer,
    .lower = lower,
};
