// Turns the graph's wires into links between the terminals of the blocks that are shown.
#include <string.h>

#include "check/relations.h"
#include "export/diagram/sheet.h"

struct lw_terminal *lw_sheet_terminal(struct lw_sheet *sheet, lw_terminal_list *side,
                                      struct lw_terminal wanted)
{
    LW_EACH (known, *side)
        if ((*known)->kind == wanted.kind && strcmp((*known)->name, wanted.name) == 0)
            return *known;
    wanted.number = wanted.block->inputs.count + wanted.block->outputs.count;
    struct lw_terminal *added = lw_arena_copy(sheet->arena, &wanted, sizeof wanted);
    LW_PUSH(sheet->arena, *side, added);
    return added;
}

// A connector's id in its own file.
static const char *connector_name(const struct lw_node *node)
{
    return node->id + strlen(node->at.call->id) + 1;
}

static bool is_closed_connector(const struct lw_sheet *sheet, const struct lw_node *node,
                                enum lw_role role)
{
    return !sheet->expanded && lw_node_role(node) == role && node->at.call &&
           !node->at.call->at.call;
}

static enum lw_terminal_kind kind_into(const struct lw_port *port)
{
    switch (port->kind) {
    case LW_PORT_DEVICE:
        return LW_TERMINAL_DEVICE;
    case LW_PORT_LIBRARY:
        return LW_TERMINAL_LIBRARY;
    case LW_PORT_BUFFER:
        return LW_TERMINAL_BUFFER;
    case LW_PORT_ERROR:
    case LW_PORT_GATE:
        return LW_TERMINAL_ERROR;
    default:
        return LW_TERMINAL_VALUE;
    }
}

// A broken wire may ask a node for what it does not give.
static enum lw_terminal_kind kind_from(const struct lw_node *node, enum lw_terminal_kind asked)
{
    if (!node->type || asked == LW_TERMINAL_ERROR ||
        (asked == LW_TERMINAL_VALUE && node->type->gives_value))
        return asked;
    switch (node->type->role) {
    case LW_ROLE_INIT_DEVICE:
        return LW_TERMINAL_DEVICE;
    case LW_ROLE_INIT_LIBRARY:
        return LW_TERMINAL_LIBRARY;
    case LW_ROLE_ALLOCATE:
        return LW_TERMINAL_BUFFER;
    default:
        return node->type->gives_value ? LW_TERMINAL_VALUE : LW_TERMINAL_ERROR;
    }
}

static const char *output_name(const struct lw_sheet *sheet, const struct lw_node *node,
                               size_t result, enum lw_terminal_kind kind)
{
    static const char *const names[LW_TERMINAL_KIND_COUNT] = {"device", "", "error", "buffer",
                                                              "library"};
    if (kind == LW_TERMINAL_VALUE && is_closed_connector(sheet, node, LW_ROLE_OUTPUT))
        return connector_name(node);
    bool is_named = kind == LW_TERMINAL_VALUE && node->type && node->type->results;
    return is_named ? node->type->results[result].name : names[kind];
}

static struct lw_terminal *output_of(struct lw_sheet *sheet, const struct lw_node *node,
                                     size_t result, enum lw_terminal_kind kind)
{
    struct lw_sheet_block *block = lw_sheet_block_for(sheet, node, LW_BLOCK_EXIT);
    const struct lw_inferred *inferred = &node->inferred;
    return lw_sheet_terminal(
        sheet, &block->outputs,
        (struct lw_terminal){block, 0, kind, output_name(sheet, node, result, kind), node,
                             .array =
                                 inferred->known ? lw_inferred_result(inferred, result) : NULL});
}

static struct lw_terminal *start_of(struct lw_sheet *sheet, const struct lw_wire *wire,
                                    const struct lw_terminal *end)
{
    return output_of(sheet, wire->from, wire->result, kind_from(wire->from, end->kind));
}

static const char *input_name(const struct lw_sheet *sheet, const struct lw_node *node,
                              const struct lw_wire *wire)
{
    if (wire->port->kind == LW_PORT_VALUE && is_closed_connector(sheet, node, LW_ROLE_INPUT))
        return connector_name(node);
    if (wire->name)
        return wire->name;
    if (wire->port->arity != LW_WIRE_LIST || wire->port->kind == LW_PORT_ERROR)
        return wire->port->key;
    size_t place = 0;
    LW_EACH (other, node->wires)
        if (other != wire && other->port == wire->port)
            place++;
        else if (other == wire)
            return lw_arena_format(sheet->arena, "%s[%zu]", wire->port->key, place);
    return wire->port->key;
}

static struct lw_terminal *input_of(struct lw_sheet *sheet, const struct lw_node *node,
                                    const struct lw_wire *wire, const char *name)
{
    bool ends_loop = wire->from ? lw_wire_ends_loop(node, wire) : lw_port_is_until(wire->port);
    struct lw_sheet_block *block =
        lw_sheet_block_for(sheet, node, ends_loop ? LW_BLOCK_EXIT : LW_BLOCK_ENTRY);
    return lw_sheet_terminal(sheet, &block->inputs,
                             (struct lw_terminal){block, 0, kind_into(wire->port), name,
                                                  .is_of_map = wire->name != NULL});
}

static bool is_hidden_step(const struct lw_sheet *sheet, const struct lw_node *node)
{
    return !sheet->expanded && node->inserted && !node->head && !lw_node_joins_call(node);
}

// The wire by which this one's value leaves a node that is shown. NULL if a hidden step makes it.
static const struct lw_wire *shown_wire(const struct lw_sheet *sheet, const struct lw_wire *wire)
{
    while (wire && is_hidden_step(sheet, wire->from))
        wire = lw_node_wire(wire->from, LW_PORT_VALUE);
    return wire;
}

static struct lw_sheet_link link_between(const struct lw_terminal *from, struct lw_terminal *to)
{
    if (from->kind != LW_TERMINAL_VALUE)
        return (struct lw_sheet_link){
            from, to, .pen = from->kind == LW_TERMINAL_ERROR ? LW_PEN_ERROR : LW_PEN_REFERENCE};
    return (struct lw_sheet_link){from, to, lw_pen_for(from->array),
                                  !from->array || lw_shape_count(&from->array->shape) != 1};
}

// The node under whose id the wires into this one are written.
static const struct lw_node *writer_of(const struct lw_sheet *sheet, const struct lw_node *node)
{
    if (lw_node_role(node) == LW_ROLE_INPUT && node->at.call)
        return lw_sheet_caller(sheet, node);
    return node->head ? node->head : node;
}

// The check goes on with the node that a misspelt wire probably meant, which is not to be drawn.
static bool is_guessed(const struct lw_node *writer, const struct lw_wire *wire)
{
    LW_EACH (cut, writer->cut_wires)
        if (lw_same_position(cut->wire.at, wire->at))
            return true;
    return false;
}

// A gate that the engine added is not drawn, since a frame or a shift register shows it.
static bool is_engines_gate(const struct lw_node *node, const struct lw_wire *wire)
{
    return wire->port->kind == LW_PORT_GATE && wire->from &&
           (node->inserted || lw_same_position(wire->at, wire->from->at));
}

static bool is_in_resource_frame(const struct lw_sheet *sheet, const struct lw_node *node)
{
    const struct lw_sheet_block *block = lw_sheet_node_of(sheet, node)->block;
    return block && block->frame == sheet->resource_frame;
}

static void link_wire(struct lw_sheet *sheet, const struct lw_node *node,
                      const struct lw_wire *wire)
{
    const struct lw_wire *shown = shown_wire(sheet, wire);
    if (!shown || is_engines_gate(node, wire) || is_guessed(writer_of(sheet, node), wire))
        return;
    const struct lw_node *from = shown->from;
    const char *name = input_name(sheet, node, wire);
    if ((is_in_resource_frame(sheet, from) || is_in_resource_frame(sheet, node)) &&
        !lw_node_releases(node)) {
        input_of(sheet, node, wire, lw_arena_format(sheet->arena, "%s: %s", name, from->id));
        return;
    }
    struct lw_terminal *end = input_of(sheet, node, wire, name);
    struct lw_sheet_link link = link_between(start_of(sheet, shown, end), end);
    // An inserted wire has its node's position, and is not to blame for that node's problems.
    if (!lw_same_position(wire->at, node->at) && lw_sheet_has_problem_at(sheet, wire->at))
        link = (struct lw_sheet_link){link.from, end, .pen = LW_PEN_BROKEN};
    LW_PUSH(sheet->arena, sheet->links, link);
}

static const struct lw_terminal *loose_end(struct lw_sheet *sheet,
                                           const struct lw_sheet_block *reader, const char *typed)
{
    struct lw_sheet_frame *frame =
        reader->kind == LW_BLOCK_ENTRY ? reader->frame->parent : reader->frame;
    struct lw_sheet_block *loose = lw_sheet_add_block(sheet, LW_BLOCK_LOOSE, reader->node, frame);
    return lw_sheet_terminal(sheet, &loose->outputs,
                             (struct lw_terminal){loose, .name = typed ? typed : ""});
}

static void link_cut_wire(struct lw_sheet *sheet, const struct lw_node *node,
                          const struct lw_cut_wire *cut)
{
    const struct lw_wire *shown = cut->wire.from ? shown_wire(sheet, &cut->wire) : NULL;
    if (is_engines_gate(node, &cut->wire) || (cut->wire.from && !shown))
        return;
    struct lw_terminal *end =
        input_of(sheet, node, &cut->wire, input_name(sheet, node, &cut->wire));
    const struct lw_terminal *start =
        shown ? start_of(sheet, shown, end) : loose_end(sheet, end->block, cut->typed);
    LW_PUSH(sheet->arena, sheet->links, (struct lw_sheet_link){start, end, .pen = LW_PEN_BROKEN});
}

// Of the wires inside a closed call, only those from the caller to an Input are seen.
static bool is_seen(const struct lw_sheet *sheet, const struct lw_node *node,
                    const struct lw_wire *wire)
{
    return lw_sheet_node_of(sheet, node)->shown_as == node ||
           (is_closed_connector(sheet, node, LW_ROLE_INPUT) && !wire->at.call);
}

// The links into a block are made in the order of its rows, which the layout is told to keep.
static void link_node(struct lw_sheet *sheet, const struct lw_node *node)
{
    for (enum lw_terminal_kind row = 0; row < LW_TERMINAL_KIND_COUNT; row++)
        LW_EACH (wire, node->wires)
            if (kind_into(wire->port) == row && is_seen(sheet, node, wire))
                link_wire(sheet, node, wire);
    LW_EACH (cut, node->cut_wires)
        if (!cut->wire.port->delayed && is_seen(sheet, node, &cut->wire))
            link_cut_wire(sheet, node, cut);
    LW_EACH (cut, writer_of(sheet, node)->cut_wires)
        if (cut->wire.port->delayed && node->head && is_seen(sheet, node, &cut->wire))
            link_cut_wire(sheet, node, cut);

    bool gives = node->type && node->type->gives_value && !lw_node_acquires(node);
    if (gives && (lw_sheet_node_of(sheet, node)->shown_as == node ||
                  is_closed_connector(sheet, node, LW_ROLE_OUTPUT)))
        for (size_t i = 0; i < lw_type_result_count(node->type); i++)
            output_of(sheet, node, i, LW_TERMINAL_VALUE);
}

void lw_sheet_link(struct lw_sheet *sheet)
{
    LW_EACH (node, sheet->graph->nodes)
        link_node(sheet, *node);
}
