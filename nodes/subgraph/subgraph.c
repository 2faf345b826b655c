// The loader puts the file's nodes into the graph and wires them. What is left of the Subgraph is a
// gate: it does nothing, and when it is skipped, so are they.
#include "node/builder.h"
#include "nodes/nodes.h"

struct subgraph {
    struct lw_text file;
};

static struct lw_operand lower(struct lw_builder *builder)
{
    (void)builder;
    return (struct lw_operand){0};
}

static const struct lw_port ports[] = {
    {.key = "inputs",
     .arity = LW_WIRE_MAP,
     .optional = true,
     .help = "A wire for each Input of the file, under its id."},
    {0},
};

static const struct lw_param params[] = {
    {.key = "file",
     LW_FIELD(LW_PARAM_TEXT, struct subgraph, file),
     .required = true,
     .help = "The graph file, from the folder of the one that names it. A lib/NAME that is not "
             "there is one of Labwire's own."},
    {0},
};

static const struct lw_nested_map controls = {
    "controls", LW_NESTED_SETTINGS, "Values for the file's controls, each under its name."};

const struct lw_node_type lw_node_subgraph = {
    .name = "Subgraph",
    .summary = "Stands for the nodes of another graph file.",
    .ports = ports,
    .params = params,
    .key_hints =
        (const struct lw_hint[]){{"in", "wire each Input under its id, as in 'inputs: {x: NODE}'"},
                                 {0}},
    .nested = &controls,
    .config_size = sizeof(struct subgraph),
    .role = LW_ROLE_SUBGRAPH,
    .lower = lower,
};
