#include <inttypes.h>

#include "check/passes.h"
#include "check/relations.h"

struct expansion {
    const struct lw_checker *checker;
    struct lw_graph *graph;
    size_t *readers;        // for each of the author's nodes, the value wires that start there
    struct lw_node *device; // for nodes that nothing ties to one; NULL until there is one
    struct lw_names made;   // inserted nodes that others can share, by what they provide
};

static bool comes_before(const struct lw_node_type *type, const struct lw_port *first,
                         const struct lw_port *second)
{
    const struct lw_port *port = type->ports;
    while (port != first && port != second)
        port++;
    return port == first;
}

static struct lw_wire *add_wire(struct lw_graph *graph, struct lw_node *node,
                                enum lw_port_kind kind, struct lw_node *from)
{
    struct lw_wire wire = {lw_type_port_of_kind(node->type, kind), from, .at = node->at};
    LW_PUSH(graph->arena, node->wires, wire);
    struct lw_wire *wires = node->wires.items;
    size_t at = node->wires.count - 1;
    for (; at > 0 && !comes_before(node->type, wires[at - 1].port, wire.port); at--)
        wires[at] = wires[at - 1];
    wires[at] = wire;
    return &wires[at];
}

static struct lw_node *insert(struct expansion *expansion, enum lw_role role,
                              const struct lw_node *namesake, const char *suffix)
{
    struct lw_graph *graph = expansion->graph;
    const char *name = lw_arena_format(graph->arena, "%s_%s", namesake->id, suffix);
    return lw_insert_node(graph, lw_registry_role(graph->registry, role), name, namesake->at);
}

// Completes an inserted acquiring node, and inserts its release.
static struct lw_node *acquire(struct expansion *expansion, struct lw_node *node,
                               struct lw_node *device, struct lw_request request)
{
    if (device)
        add_wire(expansion->graph, node, LW_PORT_DEVICE, device);
    if (node->type->provide)
        node->type->provide(node->config, &request);
    lw_infer_node(expansion->checker, node);

    struct lw_node *release = insert(expansion, lw_release_role(node->type->role), node, "release");
    add_wire(expansion->graph, release, release->type->ports[0].kind, node);
    lw_infer_node(expansion->checker, release);
    return node;
}

static struct lw_node *device_for(struct expansion *expansion, const struct lw_node *node)
{
    if (!node->device && !expansion->device) {
        struct lw_node *device = lw_insert_node(
            expansion->graph, lw_registry_role(expansion->graph->registry, LW_ROLE_INIT_DEVICE),
            "device", node->at);
        expansion->device = acquire(expansion, device, NULL, (struct lw_request){0});
    }
    return node->device ? node->device : expansion->device;
}

static void give_library(struct expansion *expansion, struct lw_node *node, struct lw_node *device)
{
    const struct lw_library *needed = node->inferred.library;
    if (!needed || lw_node_wired(node, LW_PORT_LIBRARY))
        return;
    const char *key = lw_arena_format(
        expansion->graph->arena, "library %s %d %d %d %s %" PRId64, device->id, (int)needed->kind,
        (int)needed->from, (int)needed->to, lw_shape_phrase(&needed->size).text, needed->batch);
    struct lw_node *library = lw_names_find(&expansion->made, key);
    if (!library) {
        library = insert(expansion, LW_ROLE_INIT_LIBRARY, node, "library");
        acquire(expansion, library, device, (struct lw_request){.library = needed});
        lw_names_add(&expansion->made, expansion->graph->arena, key, library);
    }
    add_wire(expansion->graph, node, LW_PORT_LIBRARY, library);
}

static void give_new_buffer(struct expansion *expansion, struct lw_node *node,
                            struct lw_node *device)
{
    struct lw_node *buffer = insert(expansion, LW_ROLE_ALLOCATE, node, "buffer");
    acquire(expansion, buffer, device, (struct lw_request){.array = &node->inferred.array});
    add_wire(expansion->graph, node, LW_PORT_BUFFER, buffer);
}

// Whether the node, as the only reader of its only input, can work in place in that input's buffer.
static bool can_take_over(const struct lw_node *node, const struct lw_node *input)
{
    if (input->type->results) // its buffer has the size of its first result
        return false;
    const struct lw_array *from = &input->inferred.array;
    const struct lw_array *to = &node->inferred.array;
    return node->type->site == LW_SITE_DEVICE && lw_node_writes_buffer(input) && input->buffer &&
           input->buffer->inserted && input->loop == node->loop && from->dtype == to->dtype &&
           lw_shape_count(&from->shape) == lw_shape_count(&to->shape);
}

// A Download, an Upload, a Convert or a relay for the wire's array on its way to `reader`. It
// stands as far outside as it can, and readers share it. What an Allocate gives depends on when it
// is read, so then it takes the reader's own place.
static struct lw_node *adapter(struct expansion *expansion, enum lw_role role,
                               const struct lw_wire *wire, struct lw_node *reader,
                               struct lw_node *device)
{
    struct lw_graph *graph = expansion->graph;
    struct lw_node *from = wire->from;
    bool is_private = lw_node_role(from) == LW_ROLE_ALLOCATE;
    struct lw_node *loop = lw_wire_ends_loop(reader, wire) ? reader
                           : is_private                    ? reader->loop
                                                           : lw_common_loop(from, reader);
    const char *verb = role == LW_ROLE_DOWNLOAD  ? "download"
                       : role == LW_ROLE_UPLOAD  ? "upload"
                       : role == LW_ROLE_CONVERT ? "convert"
                                                 : "relay";
    const char *key = lw_arena_format(graph->arena, "%s %s %zu %s %s", verb, from->id, wire->result,
                                      loop ? loop->id : "", device ? device->id : "");
    struct lw_node *node = lw_names_find(&expansion->made, key);
    if (node && !is_private)
        return node;

    node = insert(expansion, role, from, verb);
    node->at = reader->at;
    node->loop = loop;
    lw_names_add(&expansion->made, graph->arena, key, node);
    add_wire(graph, node, LW_PORT_VALUE, from)->result = wire->result;
    LW_EACH (gate, from->wires) // it belongs to the same call
        if (gate->port->kind == LW_PORT_GATE)
            LW_PUSH(graph->arena, node->wires, *gate);
    LW_EACH (order, reader->wires)
        if (is_private && order->port->kind == LW_PORT_ERROR)
            LW_PUSH(graph->arena, node->wires,
                    (struct lw_wire){&lw_error_port, order->from, .at = order->at});
    if (node->type->provide) {
        struct lw_array floating = {.dtype = lw_array_floating(lw_wire_array(wire))};
        node->type->provide(node->config, &(struct lw_request){.array = &floating});
    }
    lw_infer_node(expansion->checker, node);
    if (device && node->inferred.known) {
        give_new_buffer(expansion, node, device);
        lw_infer_node(expansion->checker, node);
    }
    return node;
}

static void lead_through(struct expansion *expansion, enum lw_role role, struct lw_wire *wire,
                         struct lw_node *reader, struct lw_node *device)
{
    wire->from = adapter(expansion, role, wire, reader, device);
    wire->result = 0;
}

static void adapt_input(struct expansion *expansion, struct lw_node *node, struct lw_wire *wire,
                        struct lw_node *device)
{
    enum lw_site site = node->type->site;
    if (site == LW_SITE_HOST && wire->from->on_device)
        lead_through(expansion, LW_ROLE_UPLOAD, wire, node, NULL);
    if ((site == LW_SITE_DEVICE || site == LW_SITE_ACROSS) && !wire->from->on_device)
        lead_through(expansion, LW_ROLE_DOWNLOAD, wire, node, device);
    if (lw_wire_needs_convert(node, wire))
        lead_through(expansion, LW_ROLE_CONVERT, wire, node, device);
}

static void expand_node(struct expansion *expansion, struct lw_node *node)
{
    bool writes = lw_node_writes_buffer(node);
    struct lw_node *device = writes || node->head ? device_for(expansion, node) : NULL;
    size_t shared = 0; // the wires from this node's inputs, to it or to others
    LW_EACH (wire, node->wires) {
        if (wire->port->kind == LW_PORT_VALUE) {
            shared += expansion->readers[wire->from->index];
            adapt_input(expansion, node, wire, device);
        }
    }
    if (!writes)
        return;
    give_library(expansion, node, device);
    if (node->buffer)
        return;
    const struct lw_node *input = lw_node_wired(node, LW_PORT_VALUE);
    if (shared == 1 && can_take_over(node, input))
        add_wire(expansion->graph, node, LW_PORT_BUFFER, input->buffer);
    else
        give_new_buffer(expansion, node, device);
}

static void adapt_condition(struct expansion *expansion, struct lw_node *node, struct lw_wire *wire)
{
    const struct lw_node *from = wire->from;
    const struct lw_array *array = lw_wire_array(wire);
    struct lw_diagnostics *diagnostics = expansion->checker->diagnostics;
    if (lw_shape_count(&array->shape) != 1) {
        lw_diagnose(diagnostics, wire->at, "%s: '%s' takes a single value, but '%s' is %s",
                    lw_node_phrase(node).text, wire->port->key,
                    lw_wire_source(diagnostics->arena, wire, from->id),
                    lw_array_phrase(array).text);
        lw_diagnose_fix(diagnostics, "put a Reduce with 'axis: all' between them: 'op: max' asks "
                                     "whether any is true, and 'op: min' whether all are");
    } else if (from->on_device) {
        lead_through(expansion, LW_ROLE_UPLOAD, wire, node, NULL);
    } else if (wire->result > 0) { // the ledger keeps one truth for each node
        lead_through(expansion, LW_ROLE_RELAY, wire, node, NULL);
    }
}

static bool has_inputs(const struct lw_node *node)
{
    return lw_node_wired(node, LW_PORT_VALUE) || lw_node_writes_buffer(node);
}

static struct lw_node *only_device(const struct lw_graph *graph)
{
    struct lw_node *found = NULL;
    LW_EACH (node, graph->nodes) {
        if (lw_node_role(*node) != LW_ROLE_INIT_DEVICE)
            continue;
        if (found)
            return NULL;
        found = *node;
    }
    return found;
}

void lw_expand(const struct lw_checker *checker, const lw_node_list *order)
{
    struct lw_graph *graph = checker->graph;
    struct expansion expansion = {checker, graph, LW_NEW_ARRAY(graph->arena, size_t, order->count),
                                  .device = only_device(graph)};
    LW_EACH (node, *order)
        LW_EACH (wire, (*node)->wires)
            expansion.readers[wire->from->index] +=
                wire->port->kind == LW_PORT_VALUE || wire->port->kind == LW_PORT_CONDITION;

    LW_EACH (item, *order) {
        struct lw_node *node = *item;
        if (!node->inferred.known || !has_inputs(node))
            continue;
        lw_infer_node(checker, node); // its inputs have their devices by now
        if (node->inferred.known) {
            expand_node(&expansion, node);
            lw_infer_node(checker, node);
        }
    }
    LW_EACH (node, *order)
        LW_EACH (wire, (*node)->wires)
            if (wire->port->kind == LW_PORT_CONDITION && wire->from->inferred.known)
                adapt_condition(&expansion, *node, wire);
}
