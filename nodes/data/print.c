#include "io/sink.h"
#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

static void infer(struct lw_infer *infer)
{
    struct lw_print *config = infer->config;
    config->label = config->label ? config->label : infer->id;
    config->array = lw_infer_argument(infer, "in")->array;
    config->in_loop = infer->in_loop;
    lw_infer_file(infer, NULL, "-", true);
    infer->result->shares_path = true;
    infer->result->takes_short = true;
}

static struct lw_operand lower(struct lw_builder *builder)
{
    struct lw_sink sink = lw_print_sink(builder->config);
    lw_build_sink(builder, &sink, lw_build_input(builder, "in"));
    return (struct lw_operand){0};
}

static const struct lw_port ports[] = {
    {.key = "in", .help = "The array to show."},
    {0},
};

static const struct lw_param params[] = {
    {.key = "label",
     LW_FIELD(LW_PARAM_STRING, struct lw_print, label),
     .help = "What to call it, if not by this node's id."},
    {0},
};

const struct lw_node_type lw_node_print = {
    .name = "Print",
    .summary = "Shows an array on standard output.",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct lw_print),
    .site = LW_SITE_HOST,
    .infer = infer,
    .lower = lower,
};
