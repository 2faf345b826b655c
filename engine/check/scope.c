#include "check/passes.h"
#include "check/relations.h"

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

// Marks all that depends on the nodes in `found`, as far as any release, and adds it to them.
static void spread(struct lw_arena *arena, const lw_node_list *dependants, lw_node_list *found,
                   bool *marked)
{
    for (size_t next = 0; next < found->count; next++) {
        const lw_node_list *fed = &dependants[found->items[next]->index];
        LW_EACH (dependant, *fed) {
            if (!marked[(*dependant)->index] && !lw_node_releases(*dependant)) {
                marked[(*dependant)->index] = true;
                LW_PUSH(arena, *found, *dependant);
            }
        }
    }
}

// In a loop, a call is over when the iteration's work is: its releases come after the loop.
static void forget_releases(struct lw_node *join)
{
    size_t kept = 0;
    LW_EACH (wire, join->wires)
        if (!lw_node_releases(wire->from))
            join->wires.items[kept++] = *wire;
    join->wires.count = kept;
}

// The node is after the loop only because it reads a total, so its author may expect every block.
static void refuse_last_value(struct lw_diagnostics *diagnostics, struct lw_node *node,
                              const struct lw_node *loop)
{
    LW_EACH (wire, node->wires) {
        const struct lw_node *from = wire->from;
        bool reads = wire->port->kind == LW_PORT_VALUE || wire->port->kind == LW_PORT_CONDITION;
        if (!reads || from->loop != loop || lw_node_is_final(from))
            continue;
        node->broken = true;
        lw_diagnose(
            diagnostics, wire->at,
            "%s waits for a total over all blocks, and so would get only the last block of '%s'",
            lw_node_phrase(node).text, from->id);
        lw_diagnose_note(diagnostics, from->at, "'%s' is here", from->id);
        lw_diagnose_fix(diagnostics,
                        "to use the total on every block, write two Loops, each with its own Read; "
                        "if the last block is meant, write the one Loop out");
    }
}

static void add_implied_loop(struct lw_graph *graph, struct lw_diagnostics *diagnostics)
{
    struct lw_arena *arena = graph->arena;
    lw_node_list members = {0};
    bool *is_member = LW_NEW_ARRAY(arena, bool, graph->nodes.count);
    LW_EACH (node, graph->nodes) {
        is_member[(*node)->index] = !(*node)->loop && lw_node_is_block_source(*node);
        if (is_member[(*node)->index])
            LW_PUSH(arena, members, *node);
    }
    if (members.count == 0)
        return;
    const lw_node_list *dependants = find_dependants(graph);
    spread(arena, dependants, &members, is_member);

    lw_node_list finals = {0};
    bool *comes_after = LW_NEW_ARRAY(arena, bool, graph->nodes.count);
    LW_EACH (member, members)
        if (lw_node_is_final(*member))
            LW_PUSH(arena, finals, *member);
    spread(arena, dependants, &finals, comes_after);

    struct lw_node *loop = lw_insert_node(graph, lw_registry_role(graph->registry, LW_ROLE_LOOP),
                                          "loop", members.items[0]->at);
    LW_EACH (member, members) {
        if (comes_after[(*member)->index] && !lw_node_is_block_source(*member))
            continue;
        (*member)->loop = loop;
        if (lw_node_joins_call(*member))
            forget_releases(*member);
    }
    LW_EACH (member, members)
        if (!(*member)->loop)
            refuse_last_value(diagnostics, *member, loop);
}

static void add_store(struct lw_graph *graph, struct lw_node *head)
{
    const struct lw_node_type *type = head->type->store;
    struct lw_node *store =
        lw_insert_node(graph, type, lw_arena_format(graph->arena, "%s_store", head->id), head->at);
    store->head = head;
    store->loop = head->loop;
    size_t kept = 0;
    LW_EACH (wire, head->wires) {
        if (wire->port->delayed)
            LW_PUSH(graph->arena, store->wires,
                    (struct lw_wire){lw_type_port(type, wire->port->key), wire->from, wire->at,
                                     .result = wire->result});
        else
            head->wires.items[kept++] = *wire;
    }
    head->wires.count = kept;
    store->broken = head->broken;
    LW_PUSH(graph->arena, store->wires, (struct lw_wire){&lw_gate_port, head, .at = head->at});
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

// The Input that would be no block source if a Subgraph called the file, or NULL.
static const struct lw_node *input_implying(const struct lw_graph *graph,
                                            const struct lw_node *loop)
{
    LW_EACH (node, graph->nodes)
        if (loop->inserted && (*node)->loop == loop && lw_node_is_block_source(*node) &&
            (*node)->type->is_external)
            return *node;
    return NULL;
}

static void check_place(const struct lw_checker *checker, struct lw_node *node)
{
    struct lw_diagnostics *diagnostics = checker->diagnostics;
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
        const struct lw_node *input = input_implying(checker->graph, node->loop->loop);
        if (input)
            lw_diagnose_fix(
                diagnostics,
                "if a program pushes to '%s', move it into '%s'; if this file is only a "
                "subgraph, check a graph that calls it",
                input->id, node->loop->id);
        else
            lw_diagnose_fix(diagnostics, "move '%s' out of '%s'", node->id, node->loop->id);
        node->broken = true;
    }
}

static void check_final_inputs(struct lw_diagnostics *diagnostics, struct lw_node *node)
{
    LW_EACH (wire, node->wires) {
        const struct lw_node *from = wire->from;
        if (wire->port->kind == LW_PORT_ERROR || !lw_node_is_final(from) || !from->loop ||
            !lw_node_within(node, from->loop))
            continue;
        lw_diagnose(diagnostics, wire->at,
                    "%s needs '%s' in the loop '%s', but that has no value until the loop ends",
                    lw_node_phrase(node).text, from->id, from->loop->id);
        lw_diagnose_note(diagnostics, from->at, "'%s' is here", from->id);
        lw_diagnose_fix(diagnostics, "move '%s' after the loop, or give '%s' an 'every'", node->id,
                        from->id);
        node->broken = true;
    }
}

void lw_scope_loops(const struct lw_checker *checker)
{
    struct lw_graph *graph = checker->graph;
    add_implied_loop(graph, checker->diagnostics);
    for (size_t i = 0, count = graph->nodes.count; i < count; i++) {
        struct lw_node *node = graph->nodes.items[i];
        if (node->loop)
            check_place(checker, node);
        check_final_inputs(checker->diagnostics, node);
        if (node->type && node->type->store)
            add_store(graph, node);
    }
}

void lw_check_loop_ends(const struct lw_checker *checker)
{
    struct lw_graph *graph = checker->graph;
    bool *ends = LW_NEW_ARRAY(graph->arena, bool, graph->nodes.count);
    LW_EACH (item, graph->nodes) {
        const struct lw_node *node = *item;
        if (node->loop && (node->broken || lw_node_is_block_source(node)))
            ends[node->loop->index] = true;
        LW_EACH (wire, node->wires)
            ends[node->index] |= lw_port_is_until(wire->port);
    }
    LW_EACH (item, graph->nodes) {
        const struct lw_node *loop = *item;
        if (lw_node_role(loop) != LW_ROLE_LOOP || !loop->inferred.known ||
            loop->inferred.is_counted || ends[loop->index] ||
            (checker->check->ends_loops && !loop->loop))
            continue;
        lw_diagnose_warning(checker->diagnostics, loop->at,
                            "%s has no end of its own, and runs until it is stopped",
                            lw_node_phrase(loop).text);
        lw_diagnose_fix(checker->diagnostics,
                        "give it 'count' or 'until', or give a Read in it 'block' or 'frames'");
    }
}
