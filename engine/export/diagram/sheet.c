// Decides which nodes are shown, and in which frame.
#include "export/diagram/sheet.h"

#include "check/relations.h"

enum {
    MOST_BLOCKS = 400,
    MOST_WIRES = 800,
    MOST_WIRED_RESOURCES = 4, // inserted ones; more get a frame of their own
};

bool lw_same_position(struct lw_position a, struct lw_position b)
{
    return a.line == b.line && a.column == b.column && a.call == b.call;
}

const struct lw_node *lw_sheet_caller(const struct lw_sheet *sheet, const struct lw_node *node)
{
    return node->at.call ? lw_names_find(&sheet->graph->ids, node->at.call->id) : NULL;
}

static bool is_implied_loop(const struct lw_node *node)
{
    return node->inserted && lw_node_role(node) == LW_ROLE_LOOP;
}

static bool is_inserted_resource(const struct lw_node *node)
{
    return node->inserted && (lw_node_acquires(node) || lw_node_releases(node));
}

static const struct lw_node *written_loop(const struct lw_node *node)
{
    return node->loop && !node->loop->inserted ? node->loop : NULL;
}

// The implied loop if the node is in it, however deep; else NULL.
static const struct lw_node *implied_loop(const struct lw_node *node)
{
    while (written_loop(node))
        node = node->loop;
    return node->loop;
}

// The innermost written loop or call round the node, or NULL. An inserted node has the position of
// the node that needed it, but may stand further out.
static const struct lw_node *holder_of(const struct lw_sheet *sheet, const struct lw_node *node)
{
    if (is_implied_loop(node) || is_inserted_resource(node))
        return NULL;
    const struct lw_node *call = lw_sheet_caller(sheet, node);
    while (call && !lw_node_within(node->loop, written_loop(call)))
        call = lw_sheet_caller(sheet, call);
    return call && written_loop(call) == written_loop(node) ? call : written_loop(node);
}

// The node that a step was inserted for.
static const struct lw_node *needed_by(struct lw_names *places, struct lw_arena *arena,
                                       const struct lw_node *node)
{
    const char *place = lw_arena_format(arena, "%d %d %s", node->at.line, node->at.column,
                                        node->at.call ? node->at.call->id : "");
    const struct lw_node *first = lw_names_add(places, arena, place, (void *)node);
    return first && node->inserted ? first : node;
}

static const struct lw_node *stand_in(const struct lw_sheet *sheet, const struct lw_node *node,
                                      const struct lw_node *written)
{
    if (lw_node_joins_call(node))
        node = written;
    if (sheet->expanded || is_implied_loop(node))
        return node;
    if (!node->at.call)
        return node->head ? node : written;
    while (node->at.call)
        node = lw_sheet_caller(sheet, node);
    return node;
}

static struct lw_sheet_frame *add_frame(struct lw_sheet *sheet, const struct lw_node *owner,
                                        struct lw_sheet_frame *parent)
{
    struct lw_sheet_frame *frame = LW_NEW(sheet->arena, struct lw_sheet_frame);
    *frame = (struct lw_sheet_frame){++sheet->frame_count, owner, .parent = parent};
    LW_PUSH(sheet->arena, parent->frames, frame);
    return frame;
}

// The frame of `owner`, or with none the outermost one, inside `implied` if that is not NULL.
static struct lw_sheet_frame *frame_of(struct lw_sheet *sheet, const struct lw_node *owner,
                                       const struct lw_node *implied)
{
    if (!owner || owner == implied) {
        owner = implied;
        implied = NULL;
    }
    if (!owner)
        return &sheet->root;
    struct lw_sheet_frame **frame = &lw_sheet_node_of(sheet, owner)->frames[implied != NULL];
    if (!*frame)
        *frame = add_frame(sheet, owner, frame_of(sheet, holder_of(sheet, owner), implied));
    return *frame;
}

struct lw_sheet_block *lw_sheet_add_block(struct lw_sheet *sheet, enum lw_block_kind kind,
                                          const struct lw_node *node, struct lw_sheet_frame *frame)
{
    struct lw_sheet_block *block = LW_NEW(sheet->arena, struct lw_sheet_block);
    *block = (struct lw_sheet_block){sheet->blocks.count, kind, node, .frame = frame};
    LW_PUSH(sheet->arena, sheet->blocks, block);
    LW_PUSH(sheet->arena, frame->blocks, block);
    return block;
}

bool lw_block_is_inside(const struct lw_sheet_block *block, const struct lw_sheet_frame *frame)
{
    const struct lw_sheet_frame *outer = block->frame;
    while (outer && outer != frame)
        outer = outer->parent;
    return outer != NULL;
}

struct lw_sheet_block *lw_sheet_block_for(struct lw_sheet *sheet, const struct lw_node *node,
                                          enum lw_block_kind end)
{
    const struct lw_node *shown = lw_sheet_node_of(sheet, node)->shown_as;
    if (lw_sheet_node_of(sheet, shown)->block)
        return lw_sheet_node_of(sheet, shown)->block;
    struct lw_sheet_frame *frame = frame_of(sheet, shown, implied_loop(node));
    struct lw_sheet_block **block = end == LW_BLOCK_ENTRY ? &frame->entry : &frame->exit;
    if (!*block)
        *block = lw_sheet_add_block(sheet, end, shown, frame);
    return *block;
}

static void choose_stand_ins(struct lw_sheet *sheet)
{
    struct lw_names places = {0};
    LW_EACH (item, sheet->graph->nodes) {
        const struct lw_node *node = *item;
        const struct lw_node *shown = stand_in(sheet, node, needed_by(&places, sheet->arena, node));
        const struct lw_node *holder = holder_of(sheet, node);
        lw_sheet_node_of(sheet, node)->shown_as = shown;
        lw_sheet_node_of(sheet, node)->holds_nodes |= is_implied_loop(node);
        lw_sheet_node_of(sheet, shown)->uses_device |=
            node->type && node->type->site == LW_SITE_DEVICE;
        if (holder && shown == node)
            lw_sheet_node_of(sheet, holder)->holds_nodes = true;
    }
}

static bool needs_resource_frame(const struct lw_sheet *sheet)
{
    size_t resources = 0;
    LW_EACH (node, sheet->graph->nodes)
        resources += (*node)->inserted && lw_node_acquires(*node);
    return sheet->expanded && resources > MOST_WIRED_RESOURCES;
}

// A closed call stands in the implied loop if any of its nodes does.
static const struct lw_node **find_implied_loops(const struct lw_sheet *sheet)
{
    const struct lw_node **implied =
        LW_NEW_ARRAY(sheet->arena, const struct lw_node *, sheet->graph->nodes.count);
    LW_EACH (node, sheet->graph->nodes)
        if (implied_loop(*node))
            implied[lw_sheet_node_of(sheet, *node)->shown_as->index] = implied_loop(*node);
    return implied;
}

static enum lw_block_kind kind_of(const struct lw_node *node)
{
    if (node->head || (node->type && node->type->store))
        return LW_BLOCK_REGISTER;
    return lw_node_joins_call(node) ? LW_BLOCK_MERGE : LW_BLOCK_NODE;
}

void lw_sheet_open(struct lw_sheet *sheet, const struct lw_graph *graph, bool expanded)
{
    *sheet = (struct lw_sheet){graph->arena, graph, .expanded = expanded};
    sheet->nodes = LW_NEW_ARRAY(graph->arena, struct lw_sheet_node, graph->nodes.count);
    choose_stand_ins(sheet);
    if (needs_resource_frame(sheet))
        sheet->resource_frame = add_frame(sheet, NULL, &sheet->root);

    const struct lw_node **implied = find_implied_loops(sheet);
    LW_EACH (item, graph->nodes) {
        const struct lw_node *node = *item;
        struct lw_sheet_node *drawn = lw_sheet_node_of(sheet, node);
        if (drawn->shown_as != node || drawn->holds_nodes)
            continue;
        struct lw_sheet_frame *frame =
            sheet->resource_frame && is_inserted_resource(node)
                ? sheet->resource_frame
                : frame_of(sheet, holder_of(sheet, node), implied[node->index]);
        drawn->block = lw_sheet_add_block(sheet, kind_of(node), node, frame);
    }
}

bool lw_sheet_fits(const struct lw_sheet *sheet, struct lw_error *error)
{
    size_t blocks = sheet->blocks.count + sheet->frame_count;
    size_t wires = 0;
    LW_EACH (item, sheet->graph->nodes) {
        const struct lw_node *node = *item;
        const struct lw_node *shown = lw_sheet_node_of(sheet, node)->shown_as;
        bool is_connector =
            lw_node_role(node) == LW_ROLE_INPUT || lw_node_role(node) == LW_ROLE_OUTPUT;
        if (shown != node && !(is_connector && shown == lw_sheet_caller(sheet, node)))
            continue;
        wires += node->cut_wires.count;
        LW_EACH (wire, node->wires)
            wires += !wire->from->inserted || wire->port->kind == LW_PORT_VALUE;
    }
    if (blocks <= MOST_BLOCKS && wires <= MOST_WIRES)
        return true;
    return lw_fail(
        error, LW_CODE_BAD_ARGUMENT,
        "the diagram would have %zu blocks and %zu wires, and the limits are %d and %d; %s", blocks,
        wires, MOST_BLOCKS, MOST_WIRES,
        sheet->expanded ? "leave out --expanded" : "group the nodes into subgraphs");
}
