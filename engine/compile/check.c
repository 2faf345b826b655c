#include "compile/passes.h"

static bool any_broken(const struct lw_graph *graph)
{
    LW_EACH (node, graph->nodes)
        if ((*node)->broken)
            return true;
    return false;
}

// Whether a loop would run, perhaps all night, for an output that cannot be written afterwards.
static bool wastes_a_loop(const struct lw_checked *checked)
{
    bool *from_loop = LW_NEW_ARRAY(checked->graph->arena, bool, checked->order.count);
    LW_EACH (item, checked->order) {
        const struct lw_node *node = *item;
        from_loop[node->index] = node->loop != NULL;
        LW_EACH (wire, node->wires)
            from_loop[node->index] |=
                wire->port->kind == LW_PORT_VALUE && from_loop[wire->from->index];
        if (node->inferred.unavailable && !node->loop && from_loop[node->index])
            return true;
    }
    return false;
}

static void write_out(const struct lw_pass *pass)
{
    lw_check_wires(pass);
    lw_scope(pass);
    struct lw_precedence *wired = lw_precedence_of_wires(pass->graph);
    lw_precedence_sort(wired, pass->diagnostics);
    LW_EACH (node, wired->order)
        lw_infer_node(pass, *node);
    lw_expand(pass, &wired->order);
    lw_check_loop_ends(pass);
}

static void put_in_order(const struct lw_pass *pass, struct lw_checked *checked)
{
    struct lw_graph *graph = pass->graph;
    struct lw_precedence *precedence = lw_precedence_of_wires(graph);
    lw_precedence_sort(precedence, pass->diagnostics);
    checked->buffers = LW_NEW_ARRAY(graph->arena, struct lw_buffer_use, graph->nodes.count);
    lw_order_writes(pass, precedence, checked->buffers);
    lw_order_releases(pass, precedence);
    lw_precedence_sort(precedence, pass->diagnostics);
    checked->order = precedence->order;
}

void lw_check(const struct lw_check *check, struct lw_diagnostics *diagnostics,
              struct lw_checked *checked)
{
    struct lw_pass pass = {check, lw_graph_load(&check->load, diagnostics), diagnostics};
    *checked = (struct lw_checked){.graph = pass.graph};
    if (pass.graph) {
        write_out(&pass);
        put_in_order(&pass, checked);
    }
    checked->can_report = lw_check_files(&pass);
    checked->can_run = pass.graph && diagnostics->errors == 0 && !any_broken(pass.graph) &&
                       !wastes_a_loop(checked);
    lw_diagnostics_sort(diagnostics);
}
