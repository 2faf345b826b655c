#include "check/precedence.h"

#include "check/relations.h"

enum {
    MOST_NOTES = 6
};

static bool holds_up(const struct lw_precedence *precedence, const struct lw_edge *edge)
{
    return !edge->cut && !precedence->vertices[edge->from->index].placed;
}

// Wires are preferred, so that a cycle has as few of the engine's rules in it as it can.
static struct lw_edge *blocking_edge(const struct lw_precedence *precedence,
                                     const struct lw_vertex *vertex)
{
    struct lw_edge *found = NULL;
    LW_EACH (edge, vertex->incoming)
        if (holds_up(precedence, *edge) && (!found || (found->explain && !(*edge)->explain)))
            found = *edge;
    return found;
}

// The edges of a cycle, each ending where the one before it starts.
static lw_edge_list find_cycle(struct lw_precedence *precedence, const struct lw_node *stuck)
{
    size_t visit = ++precedence->visits;
    struct lw_vertex *vertex = &precedence->vertices[stuck->index];
    while (vertex->visit != visit) {
        vertex->visit = visit;
        vertex->reached_by = blocking_edge(precedence, vertex);
        vertex = &precedence->vertices[vertex->reached_by->from->index];
    }
    lw_edge_list cycle = {0};
    const struct lw_vertex *start = vertex;
    do {
        LW_PUSH(precedence->graph->arena, cycle, vertex->reached_by);
        vertex = &precedence->vertices[vertex->reached_by->from->index];
    } while (vertex != start);
    return cycle;
}

static struct lw_phrase end_phrase(const struct lw_node *node, const struct lw_node *lifted)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "'%s'", node->id);
    if (lifted != node)
        lw_phrase_add(&phrase, " in %s", lw_node_phrase(lifted).text);
    return phrase;
}

static void note_wires(struct lw_diagnostics *diagnostics, const lw_edge_list *cycle,
                       const struct lw_edge *reported)
{
    size_t notes = 0;
    LW_EACH (item, *cycle) {
        const struct lw_edge *edge = *item;
        if (edge != reported && !edge->explain && notes++ < MOST_NOTES)
            lw_diagnose_note(diagnostics, edge->at, "this wire puts %s after %s",
                             end_phrase(edge->after, edge->to).text,
                             end_phrase(edge->before, edge->from).text);
    }
}

static void explain_wire(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    if (edge->before == edge->after)
        lw_diagnose(diagnostics, edge->at, "a cycle: %s is wired to itself",
                    lw_node_phrase(edge->after).text);
    else if (edge->from == edge->to)
        lw_diagnose(diagnostics, edge->at, "a cycle: '%s' waits for '%s', and one holds the other",
                    edge->after->id, edge->before->id);
    else
        lw_diagnose(diagnostics, edge->at, "a cycle: %s waits for %s, which waits for it",
                    end_phrase(edge->after, edge->to).text,
                    end_phrase(edge->before, edge->from).text);
    lw_diagnose_fix(diagnostics, edge->from == edge->to && edge->before != edge->after
                                     ? "remove the wire"
                                     : "remove a wire of the cycle; to use a value of the previous "
                                       "iteration, pass it through a Feedback");
}

static void cut(struct lw_arena *arena, struct lw_edge *edge)
{
    edge->cut = true;
    if (edge->explain)
        return;
    struct lw_node *node = edge->after;
    size_t kept = 0;
    LW_EACH (wire, node->wires)
        if (wire->from != edge->before)
            node->wires.items[kept++] = *wire;
        else
            LW_PUSH(arena, node->cut_wires, (struct lw_cut_wire){.wire = *wire});
    node->wires.count = kept;
    node->broken = true;
}

// A release that stands in a loop has been reported, and often waits for that loop.
static bool is_misplaced(const struct lw_node *node)
{
    return node->loop && lw_node_releases(node);
}

struct lw_node *lw_cut_cycle(struct lw_precedence *precedence, struct lw_node *stuck,
                             struct lw_diagnostics *diagnostics)
{
    lw_edge_list cycle = find_cycle(precedence, stuck);
    const struct lw_edge *culprit = cycle.items[0];
    LW_EACH (edge, cycle)
        if ((*edge)->explain && !culprit->explain)
            culprit = *edge;
    if (!is_misplaced(culprit->after)) {
        (culprit->explain ? culprit->explain : explain_wire)(diagnostics, culprit);
        note_wires(diagnostics, &cycle, culprit);
    }

    // One wire may break several rules for many nodes, and is reported once.
    LW_EACH (item, precedence->vertices[culprit->to->index].incoming) {
        struct lw_edge *edge = *item;
        if (culprit->explain ? edge->explain != NULL
                             : !edge->explain && edge->from == culprit->from)
            cut(precedence->graph->arena, edge);
    }
    return culprit->to;
}

struct lw_node *lw_cut_all_edges(struct lw_precedence *precedence, struct lw_node *stuck)
{
    LW_EACH (edge, precedence->vertices[stuck->index].incoming)
        if (holds_up(precedence, *edge))
            cut(precedence->graph->arena, *edge);
    return stuck;
}
