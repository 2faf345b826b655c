#include "io/inspect.h"
#include "nodes/nodes.h"

#define ADDRESS(name) &lw_node_##name,

const struct lw_registry *lw_standard_nodes(void)
{
    static const struct lw_node_type *const types[] = {LW_NODE_TYPES(ADDRESS) NULL};
    static const struct lw_registry registry = {types, lw_describe_file};
    return &registry;
}
