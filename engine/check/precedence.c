#include "check/precedence.h"

#include <string.h>

#include "base/containers.h"
#include "check/relations.h"

// Finding a cycle may walk the whole graph, so only so many are looked for.
enum {
    MOST_CYCLES = 100
};

void lw_precedence_add(struct lw_precedence *precedence, struct lw_edge edge)
{
    struct lw_arena *arena = precedence->graph->arena;
    const struct lw_node *loop = lw_common_loop(edge.before, edge.after);
    edge.from = lw_node_lift(edge.before, loop);
    edge.to = lw_node_lift(edge.after, loop);
    struct lw_edge *kept = lw_arena_copy(arena, &edge, sizeof edge);
    LW_PUSH(arena, precedence->vertices[edge.from->index].outgoing, kept);
    LW_PUSH(arena, precedence->vertices[edge.to->index].incoming, kept);
}

struct lw_precedence *lw_precedence_of_wires(struct lw_graph *graph)
{
    struct lw_precedence *precedence = LW_NEW(graph->arena, struct lw_precedence);
    precedence->graph = graph;
    precedence->vertices = LW_NEW_ARRAY(graph->arena, struct lw_vertex, graph->nodes.count);
    LW_EACH (node, graph->nodes)
        LW_EACH (wire, (*node)->wires)
            if (!lw_wire_ends_loop(*node, wire))
                lw_precedence_add(precedence, (struct lw_edge){wire->from, *node, .at = wire->at});
    return precedence;
}

static bool has_external_node(const struct lw_graph *graph)
{
    LW_EACH (node, graph->nodes)
        if ((*node)->type && (*node)->type->is_external)
            return true;
    return false;
}

// A program may wait for an Output before it pushes to a loop, so no loop overtakes one. Files
// that are appended to in step wait until it is known whether they all have their item.
static int stage_of(const struct lw_node *node, bool loops_wait)
{
    bool waits = loops_wait && !node->loop && lw_node_role(node) == LW_ROLE_LOOP;
    if (node->inferred.partner && node->inferred.partner->first)
        return 3;
    return lw_node_acquires(node) ? 0 : lw_node_releases(node) ? 4 : 1 + waits;
}

// A node with its sort key, so that most comparisons need not follow the pointer.
struct candidate {
    char key[24]; // its stage, and the start of its id
    struct lw_node *node;
};

static struct candidate candidate_of(struct lw_node *node, bool loops_wait)
{
    struct candidate candidate = {{(char)stage_of(node, loops_wait)}, node};
    memcpy(candidate.key + 1, node->id, strnlen(node->id, sizeof candidate.key - 1));
    return candidate;
}

static bool goes_first(const void *one, const void *other)
{
    const struct candidate *a = one;
    const struct candidate *b = other;
    int by_key = memcmp(a->key, b->key, sizeof a->key);
    return (by_key ? by_key : strcmp(a->node->id, b->node->id)) < 0;
}

// The nodes that wait for nothing.
struct ready {
    struct lw_heap heap;
    bool loops_wait;
};

static void push_ready(struct ready *ready, struct lw_node *node)
{
    struct candidate added = candidate_of(node, ready->loops_wait);
    lw_heap_push(&ready->heap, &added);
}

static struct lw_node *pop_ready(struct ready *ready)
{
    struct candidate first;
    lw_heap_pop(&ready->heap, &first);
    return first.node;
}

struct sorting {
    struct lw_precedence *precedence;
    struct ready ready;
    lw_node_list top, *members; // what has been placed at top level, and in each loop
};

static void count_waiting(struct sorting *sorting, struct lw_node *node)
{
    struct lw_vertex *vertices = sorting->precedence->vertices;
    struct lw_vertex *vertex = &vertices[node->index];
    vertex->waiting = 0;
    LW_EACH (edge, vertex->incoming)
        vertex->waiting += !(*edge)->cut && !vertices[(*edge)->from->index].placed;
    if (vertex->waiting == 0)
        push_ready(&sorting->ready, node);
}

static void place(struct sorting *sorting, struct lw_node *node)
{
    struct lw_vertex *vertices = sorting->precedence->vertices;
    lw_node_list *siblings = node->loop ? &sorting->members[node->loop->index] : &sorting->top;
    LW_PUSH(sorting->precedence->graph->arena, *siblings, node);
    vertices[node->index].placed = true;
    LW_EACH (edge, vertices[node->index].outgoing)
        if (!(*edge)->cut && --vertices[(*edge)->to->index].waiting == 0)
            push_ready(&sorting->ready, (*edge)->to);
}

static void flatten(const struct sorting *sorting, const lw_node_list *siblings)
{
    struct lw_precedence *precedence = sorting->precedence;
    LW_EACH (node, *siblings) {
        precedence->vertices[(*node)->index].position = precedence->order.count;
        LW_PUSH(precedence->graph->arena, precedence->order, *node);
        flatten(sorting, &sorting->members[(*node)->index]);
    }
}

void lw_precedence_sort(struct lw_precedence *precedence, struct lw_diagnostics *diagnostics)
{
    struct lw_graph *graph = precedence->graph;
    struct sorting sorting = {precedence,
                              {{LW_NEW_ARRAY(graph->arena, struct candidate, graph->nodes.count),
                                sizeof(struct candidate), .goes_first = goes_first},
                               has_external_node(graph)},
                              .members =
                                  LW_NEW_ARRAY(graph->arena, lw_node_list, graph->nodes.count)};
    for (size_t i = 0; i < graph->nodes.count; i++)
        precedence->vertices[i].placed = false;
    LW_EACH (node, graph->nodes)
        count_waiting(&sorting, *node);

    size_t cycles = 0;
    LW_EACH (node, graph->nodes) {
        while (!precedence->vertices[(*node)->index].placed) {
            if (sorting.ready.heap.count > 0)
                place(&sorting, pop_ready(&sorting.ready));
            else if (cycles++ < MOST_CYCLES)
                count_waiting(&sorting, lw_cut_cycle(precedence, *node, diagnostics));
            else
                count_waiting(&sorting, lw_cut_all_edges(precedence, *node));
        }
    }
    precedence->order = (lw_node_list){0};
    flatten(&sorting, &sorting.top);
}

bool lw_precedence_is_wired(struct lw_precedence *precedence, struct lw_node *before,
                            struct lw_node *after)
{
    struct lw_vertex *vertices = precedence->vertices;
    const struct lw_node *loop = lw_common_loop(before, after);
    const struct lw_vertex *goal = &vertices[lw_node_lift(before, loop)->index];
    struct lw_vertex *start = &vertices[lw_node_lift(after, loop)->index];
    size_t visit = ++precedence->visits;
    precedence->open.count = 0;
    LW_PUSH(precedence->graph->arena, precedence->open, start);
    for (size_t next = 0; next < precedence->open.count; next++) {
        const struct lw_vertex *vertex = precedence->open.items[next];
        LW_EACH (edge, vertex->incoming) {
            struct lw_vertex *earlier = &vertices[(*edge)->from->index];
            if ((*edge)->explain || (*edge)->cut || earlier->visit == visit ||
                earlier->position < goal->position)
                continue;
            if (earlier == goal)
                return true;
            earlier->visit = visit;
            LW_PUSH(precedence->graph->arena, precedence->open, earlier);
        }
    }
    return false;
}
