#include "check/passes.h"
#include "check/relations.h"

static void explain_replaced(struct lw_diagnostics *diagnostics, const struct lw_edge *edge)
{
    const struct lw_node *reader = edge->before;
    const struct lw_node *writer = edge->after;
    lw_diagnose(diagnostics, reader->at,
                "%s needs the value of '%s', but '%s' has replaced it in the buffer '%s' by then",
                lw_node_phrase(reader).text, edge->subject->id, writer->id, writer->buffer->id);
    lw_diagnose_note(diagnostics, writer->at, "'%s' writes to '%s' here", writer->id,
                     writer->buffer->id);
    if (edge->subject == writer->buffer)
        lw_diagnose_fix(diagnostics, "to read what a node wrote, wire from that node, such as '%s'",
                        writer->id);
    else
        lw_diagnose_fix(diagnostics, "give '%s' another buffer, or read a Copy of '%s'", writer->id,
                        edge->subject->id);
}

// CUDA programmers expect a buffer's name to give what was last written to it.
static void report_stale_read(struct lw_diagnostics *diagnostics, const struct lw_node *reader,
                              const struct lw_node *writer, bool in_loop)
{
    lw_diagnose(
        diagnostics, reader->at, "a wire from the buffer '%s' gives %s, and not what '%s' writes",
        writer->buffer->id, in_loop ? "what the previous iteration left" : "its fill", writer->id);
    lw_diagnose_note(diagnostics, writer->at, "'%s' writes to '%s' here", writer->id,
                     writer->buffer->id);
    lw_diagnose_fix(
        diagnostics,
        "wire from '%s' instead; or, if this is meant, give '%s' an 'error' wire from the reader",
        writer->id, writer->id);
}

static void report_unordered(struct lw_diagnostics *diagnostics, const struct lw_node *first,
                             const struct lw_node *second)
{
    lw_diagnose(diagnostics, second->at,
                "'%s' and '%s' both write to the buffer '%s', and no wire puts them in order",
                first->id, second->id, first->buffer->id);
    lw_diagnose_note(diagnostics, first->at, "'%s' is here", first->id);
    lw_diagnose_fix(
        diagnostics,
        "wire one after the other, as with 'error: %s' in '%s', or give each a buffer of its own",
        first->id, second->id);
}

static void report_replaced_constant(struct lw_diagnostics *diagnostics,
                                     const struct lw_node *reader, const struct lw_node *value,
                                     const struct lw_node *writer)
{
    lw_diagnose(diagnostics, writer->at,
                "%s writes to the buffer '%s' in a loop, and so replaces the value of '%s', which "
                "is wired into that loop from outside",
                lw_node_phrase(writer).text, writer->buffer->id, value->id);
    lw_diagnose_note(diagnostics, reader->at, "'%s' reads it in every iteration", reader->id);
    lw_diagnose_fix(diagnostics,
                    "give '%s' another buffer, or wire from '%s' itself to read what the previous "
                    "iteration left",
                    writer->id, writer->buffer->id);
}

// For each buffer's Allocate and each of its writers, the writer that comes next.
static struct lw_node **chain_writers(const struct lw_checker *checker,
                                      struct lw_precedence *precedence,
                                      struct lw_buffer_use *buffers)
{
    struct lw_graph *graph = checker->graph;
    struct lw_node **next = LW_NEW_ARRAY(graph->arena, struct lw_node *, graph->nodes.count);
    struct lw_node **latest = LW_NEW_ARRAY(graph->arena, struct lw_node *, graph->nodes.count);
    LW_EACH (item, precedence->order) {
        struct lw_node *writer = *item;
        if (!lw_node_writes_buffer(writer) || !writer->buffer)
            continue;
        size_t buffer = writer->buffer->index;
        struct lw_node *previous = latest[buffer] ? latest[buffer] : writer->buffer;
        latest[buffer] = writer;
        buffers[buffer].writers++;
        if (previous == writer->buffer || lw_precedence_is_wired(precedence, previous, writer))
            next[previous->index] = writer;
        else if (previous->inferred.known && writer->inferred.known)
            report_unordered(checker->diagnostics, previous, writer);
    }
    return next;
}

// Where a node's value comes from, through any nodes that only hand it on.
struct origin {
    struct lw_node *maker;
    struct lw_node *first_reader; // of the maker on the way here; NULL for the maker itself
};

static struct origin origin_of(const struct origin *origins, struct lw_node *node)
{
    struct lw_node *input = lw_node_wired(node, LW_PORT_VALUE);
    if (!input || node->type->site != LW_SITE_THROUGH || !origins[input->index].maker)
        return (struct origin){node, NULL};
    struct origin origin = origins[input->index];
    origin.first_reader = origin.first_reader ? origin.first_reader : node;
    return origin;
}

static void order_reader(const struct lw_checker *checker, struct lw_precedence *precedence,
                         struct lw_node *reader, struct origin origin, struct lw_node *writer,
                         struct lw_buffer_use *use)
{
    const struct lw_node *loop = lw_common_loop(reader, writer);
    if (!lw_node_within(origin.maker, loop)) {
        const struct lw_node *entry = origin.first_reader ? origin.first_reader : reader;
        if (origin.maker != writer->buffer || !lw_node_within(entry, loop)) {
            report_replaced_constant(checker->diagnostics, reader, origin.maker, writer);
            return;
        }
        use->carried = true;
    }
    if (reader == writer)
        return;
    if (origin.maker == writer->buffer && !lw_precedence_is_wired(precedence, reader, writer) &&
        !lw_precedence_is_wired(precedence, writer, reader))
        report_stale_read(checker->diagnostics, reader, writer, loop != NULL);
    lw_precedence_add(precedence,
                      (struct lw_edge){reader, writer, origin.maker, .explain = explain_replaced});
}

void lw_order_writes(const struct lw_checker *checker, struct lw_precedence *precedence,
                     struct lw_buffer_use *buffers)
{
    struct lw_graph *graph = checker->graph;
    struct lw_node **next = chain_writers(checker, precedence, buffers);
    struct origin *origins = LW_NEW_ARRAY(graph->arena, struct origin, graph->nodes.count);
    LW_EACH (item, precedence->order) {
        struct lw_node *reader = *item;
        origins[reader->index] = origin_of(origins, reader);
        LW_EACH (wire, reader->wires) {
            struct origin origin = origins[wire->from->index];
            if (wire->port->kind != LW_PORT_VALUE || !reader->inferred.known || !origin.maker)
                continue;
            struct lw_node *writer = next[origin.maker->index];
            if (writer)
                order_reader(checker, precedence, reader, origin, writer,
                             &buffers[writer->buffer->index]);
        }
    }
}
