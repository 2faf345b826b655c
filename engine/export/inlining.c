#include "export/inlining.h"

#include <string.h>

#include "check/relations.h"

// Calls within calls make long ids, and YAML has a limit for a key.
enum {
    LONGEST_NEW_ID = 200
};

static enum lw_inline_form form_of(const struct lw_node *node)
{
    enum lw_role role = lw_node_role(node);
    if (node->head)
        return LW_INLINE_DROPPED;
    if (lw_node_joins_call(node))
        return LW_INLINE_JOIN;
    if (role == LW_ROLE_SUBGRAPH)
        return node->wires.count > 0 ? LW_INLINE_GATE : LW_INLINE_DROPPED;
    if (role != LW_ROLE_INPUT && role != LW_ROLE_OUTPUT)
        return LW_INLINE_WRITTEN;
    bool only_hands_on = node->wires.count == 1 && node->wires.items[0].from->loop == node->loop;
    return only_hands_on ? LW_INLINE_BYPASSED : LW_INLINE_RELAY;
}

static bool has_entry(enum lw_inline_form form)
{
    return form == LW_INLINE_WRITTEN || form == LW_INLINE_RELAY || form == LW_INLINE_GATE;
}

// `taken` holds the new ids, each with a count of the nodes that wanted it too.
static const char *valid_id(const struct lw_graph *graph, struct lw_names *taken, const char *id)
{
    if (!id[lw_word_length(id)])
        return id;
    char *stem = lw_arena_string(graph->arena, id, strnlen(id, LONGEST_NEW_ID));
    for (char *dot = stem; (dot = strchr(dot, '.'));)
        *dot = '_';
    size_t *uses = lw_names_find(taken, stem);
    uses = uses ? uses : LW_NEW(graph->arena, size_t);
    const char *name = stem;
    while (lw_names_find(&graph->ids, name) || lw_names_find(taken, name))
        name = lw_arena_format(graph->arena, "%s_%zu", stem, ++*uses + 1);
    lw_names_add(taken, graph->arena, stem, uses);
    lw_names_add(taken, graph->arena, name, uses);
    return name;
}

static bool is_written_out(const struct lw_graph *graph, const struct lw_inlined *nodes)
{
    LW_EACH (node, graph->nodes)
        if ((*node)->at.call || ((*node)->inserted && has_entry(nodes[(*node)->index].form)))
            return false;
    return true;
}

const struct lw_wire *lw_inlined_wire(const struct lw_inlined *nodes, const struct lw_wire *wire)
{
    const struct lw_wire *bypass = nodes[wire->from->index].bypass;
    return bypass ? bypass : wire;
}

struct lw_inlining lw_inline(const struct lw_checked *checked)
{
    const struct lw_graph *graph = checked->graph;
    struct lw_inlined *nodes = LW_NEW_ARRAY(graph->arena, struct lw_inlined, graph->nodes.count);
    LW_EACH (item, checked->order) {
        const struct lw_node *node = *item;
        struct lw_inlined *own = &nodes[node->index];
        own->form = form_of(node);
        if (own->form == LW_INLINE_BYPASSED)
            own->bypass = lw_inlined_wire(nodes, &node->wires.items[0]);
        if (node->head)
            nodes[node->head->index].store = node;
    }

    // A graph that lacks nothing keeps its author's order, so a second expansion changes nothing.
    const lw_node_list *order = is_written_out(graph, nodes) ? &graph->nodes : &checked->order;
    struct lw_inlining inlining = {.nodes = nodes};
    struct lw_names taken = {0};
    LW_EACH (item, *order) {
        struct lw_node *node = *item;
        if (!has_entry(nodes[node->index].form))
            continue;
        nodes[node->index].id = valid_id(graph, &taken, node->id);
        lw_node_list *siblings = node->loop ? &nodes[node->loop->index].members : &inlining.top;
        LW_PUSH(graph->arena, *siblings, node);
        inlining.entries++;
    }
    return inlining;
}
