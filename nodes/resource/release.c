// The three release nodes, which differ only in what they are wired to.
#include "node/builder.h"
#include "nodes/nodes.h"

static struct lw_operand lower(struct lw_builder *builder)
{
    lw_build_release(builder);
    return (struct lw_operand){0};
}

const struct lw_node_type lw_node_free = {
    .name = "Free",
    .summary = "Gives a buffer back, after its last use.",
    .ports = (const struct lw_port[]){{"in", LW_PORT_BUFFER, .help = "The Allocate."}, {0}},
    .role = LW_ROLE_FREE,
    .lower = lower,
};

const struct lw_node_type lw_node_release_library = {
    .name = "ReleaseLibrary",
    .summary = "Gives a library back, after the Free of each buffer that its nodes touched.",
    .ports = (const struct lw_port[]){{"in", LW_PORT_LIBRARY, .help = "The InitLibrary."}, {0}},
    .role = LW_ROLE_RELEASE_LIBRARY,
    .lower = lower,
};

const struct lw_node_type lw_node_release_device = {
    .name = "ReleaseDevice",
    .summary = "Closes a device, after its buffers and libraries.",
    .ports = (const struct lw_port[]){{"in", LW_PORT_DEVICE, .help = "The InitDevice."}, {0}},
    .role = LW_ROLE_RELEASE_DEVICE,
    .lower = lower,
};
