#include "check/check.h"

#include "check/relations.h"

// One for each node. An inner loop stands for all that it holds.
struct lw_closing {
    const struct lw_node *feeder; // a node of the same loop by which a short window may arrive
    bool has_other_feeders;
};

static void follow(struct lw_closing *all, struct lw_node *node, const struct lw_wire *wire)
{
    const struct lw_node *loop = lw_common_loop(wire->from, node);
    const struct lw_node *from = lw_node_lift(wire->from, loop);
    const struct lw_node *to = lw_node_lift(node, loop);
    if (!loop || from == to || !(lw_node_has_windows(from) || all[from->index].feeder))
        return;
    struct lw_closing *closing = &all[to->index];
    closing->has_other_feeders |= closing->feeder && closing->feeder != wire->from;
    closing->feeder = wire->from;
}

const struct lw_closing *lw_closing_find(const struct lw_checked *checked)
{
    struct lw_closing *all =
        LW_NEW_ARRAY(checked->graph->arena, struct lw_closing, checked->order.count);
    LW_EACH (node, checked->order)
        LW_EACH (wire, (*node)->wires)
            if (wire->port->kind != LW_PORT_ERROR)
                follow(all, *node, wire);
    return all;
}

bool lw_closing_needs(const struct lw_closing *closing, struct lw_node *node,
                      const struct lw_wire *wire)
{
    const struct lw_node *loop = lw_common_loop(wire->from, node);
    const struct lw_closing *reader = &closing[lw_node_lift(node, loop)->index];
    return reader->feeder && (reader->has_other_feeders || reader->feeder != wire->from);
}
