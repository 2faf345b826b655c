#include "check/passes.h"
#include "check/relations.h"

struct releasing {
    const struct lw_checker *checker;
    struct lw_precedence *precedence;
    struct lw_node **release; // of each acquiring node, by index
};

static void fix_order(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    lw_diagnose_note(diagnostics, edge->before->at, "'%s' is here", edge->before->id);
    lw_diagnose_fix(diagnostics,
                    "remove the wire that puts '%s' first; with no wire, it waits its turn",
                    edge->after->id);
}

static void explain_use(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    lw_diagnose(diagnostics, edge->after->at, "%s gives back '%s' before %s has used it",
                lw_node_phrase(edge->after).text, edge->subject->id,
                lw_node_phrase(edge->before).text);
    fix_order(diagnostics, edge);
}

static void explain_library(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    lw_diagnose(diagnostics, edge->after->at,
                "%s comes before %s, but a library must outlive the buffers that its nodes touch, "
                "and '%s' touches '%s'",
                lw_node_phrase(edge->after).text, lw_node_phrase(edge->before).text,
                edge->subject->id, lw_node_released(edge->before)->id);
    fix_order(diagnostics, edge);
}

static void explain_device(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    lw_diagnose(diagnostics, edge->after->at,
                "%s comes before %s, but a device must outlive its buffers and libraries",
                lw_node_phrase(edge->after).text, lw_node_phrase(edge->before).text);
    fix_order(diagnostics, edge);
}

// False if a node that could not be understood may be the release that something lacks.
static bool pair_releases(struct releasing *releasing)
{
    struct lw_diagnostics *diagnostics = releasing->checker->diagnostics;
    bool all_understood = true;
    LW_EACH (item, releasing->checker->graph->nodes) {
        struct lw_node *node = *item;
        const struct lw_node *resource = lw_node_released(node);
        all_understood = all_understood && node->type && (resource || !lw_node_releases(node));
        if (!resource)
            continue;
        const struct lw_node *first = releasing->release[resource->index];
        if (!first) {
            releasing->release[resource->index] = node;
            continue;
        }
        lw_diagnose(diagnostics, node->at, "'%s' is released twice, by '%s' and by '%s'",
                    resource->id, first->id, node->id);
        lw_diagnose_note(diagnostics, first->at, "'%s' is here", first->id);
        lw_diagnose_fix(diagnostics, "remove one of the two");
    }
    return all_understood;
}

static void report_leak(const struct lw_checker *checker, const struct lw_node *node)
{
    const struct lw_node_type *release =
        lw_registry_role(checker->graph->registry, lw_release_role(node->type->role));
    lw_diagnose(checker->diagnostics, node->at, "%s is never released: no %s is wired to it",
                lw_node_phrase(node).text, release->name);
    lw_diagnose_fix(checker->diagnostics, "outside any loop, add 'release_%s: {type: %s, %s: %s}'",
                    node->id, release->name, release->ports[0].key, node->id);
}

static struct lw_node *release_of(const struct releasing *releasing, const struct lw_node *resource)
{
    struct lw_node *release = resource ? releasing->release[resource->index] : NULL;
    return release && !release->loop ? release : NULL; // one in a loop has been reported
}

static void require(const struct releasing *releasing, struct lw_edge edge)
{
    if (edge.before && edge.after)
        lw_precedence_add(releasing->precedence, edge);
}

// The acquiring node whose resource a wire uses, or NULL.
static const struct lw_node *used_through(const struct lw_wire *wire)
{
    if (wire->port->kind == LW_PORT_ERROR || wire->port->kind == LW_PORT_CONDITION)
        return NULL;
    bool brings_array = wire->port->kind == LW_PORT_VALUE || wire->port->kind == LW_PORT_GATE;
    return brings_array ? wire->from->buffer : wire->from;
}

static void order_uses(const struct releasing *releasing, struct lw_node *node)
{
    LW_EACH (wire, node->wires) {
        const struct lw_node *used = used_through(wire);
        require(releasing,
                (struct lw_edge){node, release_of(releasing, used), used, .explain = explain_use});
    }
    struct lw_node *library = release_of(releasing, lw_node_wired(node, LW_PORT_LIBRARY));
    LW_EACH (wire, node->wires) {
        const struct lw_node *used = used_through(wire);
        if (used && lw_node_role(used) == LW_ROLE_ALLOCATE)
            require(releasing, (struct lw_edge){release_of(releasing, used), library, node,
                                                .explain = explain_library});
    }
}

void lw_order_releases(const struct lw_checker *checker, struct lw_precedence *precedence)
{
    struct lw_graph *graph = checker->graph;
    struct releasing releasing = {checker, precedence,
                                  LW_NEW_ARRAY(graph->arena, struct lw_node *, graph->nodes.count)};
    bool all_understood = pair_releases(&releasing);
    LW_EACH (item, graph->nodes) {
        struct lw_node *node = *item;
        if (!lw_node_releases(node))
            order_uses(&releasing, node);
        if (!lw_node_acquires(node))
            continue;
        if (!releasing.release[node->index] && all_understood)
            report_leak(checker, node);
        struct lw_node *device = release_of(&releasing, lw_node_wired(node, LW_PORT_DEVICE));
        require(&releasing, (struct lw_edge){release_of(&releasing, node), device, node,
                                             .explain = explain_device});
    }
}
