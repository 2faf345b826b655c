#include "graph/graph.h"

#include "graph/params.h"

// False if the type's table has a preset that its own parameter refuses.
static bool apply_presets(struct lw_arena *arena, const struct lw_node_type *type, void *config)
{
    struct lw_diagnostics diagnostics = {.arena = arena};
    for (const struct lw_param *param = type->params; param && param->key; param++) {
        const struct lw_yaml *value =
            param->preset ? lw_yaml_read_value(param->preset, &diagnostics) : NULL;
        if (value)
            lw_param_set(param, value, config, param->key, &diagnostics);
    }
    return diagnostics.errors == 0;
}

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
    node->broken = !type || !apply_presets(arena, type, node->config);
    LW_PUSH(arena, graph->nodes, node);
    lw_names_add(&graph->ids, arena, id, node);
    return node;
}
