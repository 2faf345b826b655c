#include "graph/graph.h"

#include "graph/load.h"

struct lw_node *lw_graph_add(struct lw_graph *graph, const char *id,
                             const struct lw_node_type *type, struct lw_position at)
{
    struct lw_arena *arena = graph->arena;
    struct lw_node *node = LW_NEW(arena, struct lw_node);
    *node = (struct lw_node){.id = id, .at = at, .index = graph->nodes.count, .type = type};
    if (type) {
        node->config = lw_arena_alloc(arena, 1, type->config_size);
        node->param_at = LW_NEW_ARRAY(arena, struct lw_position, lw_type_param_count(type));
    }
    node->broken = !type || !lw_params_preset(type->params, node->config, arena);
    LW_PUSH(arena, graph->nodes, node);
    lw_names_add(&graph->ids, arena, id, node);
    return node;
}

const struct lw_array *lw_wire_array(const struct lw_wire *wire)
{
    return lw_inferred_result(&wire->from->inferred, wire->result);
}

const char *lw_wire_source(struct lw_arena *arena, const struct lw_wire *wire, const char *id)
{
    return wire->result
               ? lw_arena_format(arena, "%s.%s", id, wire->from->type->results[wire->result].name)
               : id;
}

bool lw_node_within(const struct lw_node *node, const struct lw_node *loop)
{
    while (node && node != loop)
        node = node->loop;
    return node == loop;
}

struct lw_node *lw_common_loop(const struct lw_node *a, const struct lw_node *b)
{
    struct lw_node *loop = a->loop;
    while (!lw_node_within(b->loop, loop))
        loop = loop->loop;
    return loop;
}
