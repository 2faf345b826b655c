#include "compile/passes.h"
#include "compile/relations.h"

// For each top-level node, the top-level nodes that it, or anything inside it, feeds.
static lw_node_list *find_dependants(struct lw_graph *graph)
{
    lw_node_list *dependants = LW_NEW_ARRAY(graph->arena, lw_node_list, graph->nodes.count);
    LW_EACH (node, graph->nodes) {
        LW_EACH (wire, (*node)->wires) {
            lw_node_list *list = &dependants[lw_node_lift(wire->from, NULL)->index];
            LW_PUSH(graph->arena, *list, lw_node_lift(*node, NULL));
        }
    }
    return dependants;
}

static void add_implied_loop(struct lw_graph *graph)
{
    lw_node_list members = {0};
    LW_EACH (node, graph->nodes)
        if (!(*node)->loop && lw_node_is_block_source(*node))
            LW_PUSH(graph->arena, members, *node);
    if (members.count == 0)
        return;

    const lw_node_list *dependants = find_dependants(graph);
    struct lw_node *loop = lw_insert_node(graph, LW_ROLE_LOOP, "loop", members.items[0]->at);
    LW_EACH (source, members)
        (*source)->loop = loop;
    for (size_t next = 0; next < members.count; next++) {
        const lw_node_list *fed = &dependants[members.items[next]->index];
        LW_EACH (dependant, *fed) {
            if (!(*dependant)->loop && !lw_node_releases(*dependant)) {
                (*dependant)->loop = loop;
                LW_PUSH(graph->arena, members, *dependant);
            }
        }
    }
}

static void note_loop(struct lw_diagnostics *diagnostics, const struct lw_node *loop)
{
    if (loop->inserted)
        lw_diagnose_note(diagnostics, loop->at,
                         "this block source implies a loop round everything that depends on it");
    else
        lw_diagnose_note(diagnostics, loop->at, "the loop '%s' starts here", loop->id);
}

static bool stands_outermost(const struct lw_node *node)
{
    return node->type && node->type->outermost_only &&
           (!node->type->is_block_source || lw_node_is_block_source(node));
}

static void check_place(struct lw_diagnostics *diagnostics, struct lw_node *node)
{
    if (lw_node_acquires(node) || lw_node_releases(node)) {
        lw_diagnose(diagnostics, node->at,
                    "%s stands in the loop '%s', but a resource is %s once, outside any loop",
                    lw_node_phrase(node).text, node->loop->id,
                    lw_node_acquires(node) ? "acquired" : "released");
        note_loop(diagnostics, node->loop);
        lw_diagnose_fix(diagnostics,
                        node->loop->inserted ? "remove the wire from the loop to '%s'"
                                             : "move '%s' out of the loop",
                        node->id);
        node->broken = true;
    } else if (node->loop->loop && stands_outermost(node)) {
        lw_diagnose(diagnostics, node->at,
                    "%s stands in the inner loop '%s', but it may only be in an outermost one",
                    lw_node_phrase(node).text, node->loop->id);
        note_loop(diagnostics, node->loop->loop);
        lw_diagnose_fix(diagnostics, "move '%s' out of '%s'", node->id, node->loop->id);
        node->broken = true;
    }
}

void lw_scope(const struct lw_pass *pass)
{
    add_implied_loop(pass->graph);
    LW_EACH (node, pass->graph->nodes)
        if ((*node)->loop)
            check_place(pass->diagnostics, *node);
}
