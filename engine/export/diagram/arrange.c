// Hints for the layout, where the wires alone would mislead.
#include "check/relations.h"
#include "export/diagram/sheet.h"

static enum lw_edge_of_frame natural_edge(const struct lw_sheet_block *block)
{
    enum lw_role role = lw_node_role(block->node);
    switch (block->kind) {
    case LW_BLOCK_ENTRY:
        return LW_LEFT_EDGE;
    case LW_BLOCK_EXIT:
        return LW_RIGHT_EDGE;
    case LW_BLOCK_REGISTER:
        return block->node->head ? LW_RIGHT_EDGE : LW_LEFT_EDGE;
    case LW_BLOCK_NODE:
        return role == LW_ROLE_INPUT    ? LW_LEFT_EDGE
               : role == LW_ROLE_OUTPUT ? LW_RIGHT_EDGE
                                        : LW_ANYWHERE;
    default:
        return LW_ANYWHERE;
    }
}

// A block stands at an edge of its frame unless a wire would then run backwards.
static void pin_to_edges(struct lw_sheet *sheet)
{
    LW_EACH (block, sheet->blocks)
        (*block)->pinned = (*block)->frame->parent ? natural_edge(*block) : LW_ANYWHERE;
    LW_EACH (link, sheet->links) {
        struct lw_sheet_block *from = link->from->block;
        struct lw_sheet_block *to = link->to->block;
        if (to->pinned == LW_LEFT_EDGE && lw_block_is_inside(from, to->frame))
            to->pinned = LW_ANYWHERE;
        if (from->pinned == LW_RIGHT_EDGE && lw_block_is_inside(to, from->frame))
            from->pinned = LW_ANYWHERE;
    }
}

static void add_spacer(struct lw_sheet *sheet, const struct lw_sheet_block *left,
                       const struct lw_sheet_block *right)
{
    LW_PUSH(sheet->arena, sheet->spacers, (struct lw_spacer){left, right});
}

// Roughly how many blocks each has to its left. The rounds are bounded, since a broken graph may
// have a cycle.
static size_t *find_columns(const struct lw_sheet *sheet)
{
    size_t *columns = LW_NEW_ARRAY(sheet->arena, size_t, sheet->blocks.count);
    bool moved = true;
    for (size_t round = 0; moved && round < sheet->blocks.count; round++) {
        moved = false;
        LW_EACH (link, sheet->links) {
            size_t least = columns[link->from->block->number] + 1;
            if (link->pen != LW_PEN_BROKEN && columns[link->to->block->number] < least) {
                columns[link->to->block->number] = least;
                moved = true;
            }
        }
    }
    return columns;
}

// The rightmost block that uses the resource, or that releases another which does.
static const struct lw_sheet_block *last_user(const struct lw_sheet *sheet, const size_t *columns,
                                              const struct lw_sheet_block *release)
{
    const struct lw_node *resource = lw_node_released(release->node);
    const struct lw_sheet_block *last = NULL;
    LW_EACH (item, sheet->blocks) {
        const struct lw_node *node = (*item)->node;
        const struct lw_node *other = lw_node_released(node);
        bool uses = other ? other != resource && other->device == resource
                          : node->buffer == resource || node->device == resource ||
                                lw_node_wired(node, LW_PORT_LIBRARY) == resource;
        LW_EACH (wire, node->wires)
            uses |= wire->port->kind == LW_PORT_VALUE && wire->from->buffer == resource;
        if (uses && (*item)->kind == LW_BLOCK_NODE && *item != release &&
            (*item)->frame != sheet->resource_frame &&
            (!last || columns[(*item)->number] > columns[last->number]))
            last = *item;
    }
    return last;
}

// The block itself, or the right side of the frames round it that `other` is outside.
static const struct lw_sheet_block *as_seen_from(struct lw_sheet *sheet,
                                                 const struct lw_sheet_block *block,
                                                 const struct lw_sheet_block *other)
{
    struct lw_sheet_frame *frame = block->frame;
    if (lw_block_is_inside(other, frame))
        return block;
    while (!lw_block_is_inside(other, frame->parent))
        frame = frame->parent;
    if (frame->exit)
        return frame->exit;
    if (!frame->marker) {
        frame->marker = lw_sheet_add_block(sheet, LW_BLOCK_MARKER, frame->owner, frame);
        frame->marker->pinned = LW_RIGHT_EDGE;
    }
    return frame->marker;
}

// The engine releases a resource after its last use, whether or not a wire says so.
static void put_releases_last(struct lw_sheet *sheet, size_t *columns, enum lw_role role)
{
    LW_EACH (node, sheet->graph->nodes) {
        const struct lw_sheet_block *block = lw_sheet_node_of(sheet, *node)->block;
        if (!block || block->frame == sheet->resource_frame || lw_node_role(*node) != role ||
            !lw_node_released(*node))
            continue;
        const struct lw_sheet_block *user = last_user(sheet, columns, block);
        if (user && columns[user->number] >= columns[block->number]) {
            add_spacer(sheet, as_seen_from(sheet, user, block), block);
            columns[block->number] = columns[user->number] + 1;
        }
    }
}

// For each block, whether wires lead from it to this one.
static bool *find_upstream(const struct lw_sheet *sheet, const struct lw_sheet_block *block)
{
    bool *upstream = LW_NEW_ARRAY(sheet->arena, bool, sheet->blocks.count);
    upstream[block->number] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = sheet->links.count; i-- > 0;) {
            const struct lw_sheet_link *link = &sheet->links.items[i];
            bool *from = &upstream[link->from->block->number];
            if (!*from && upstream[link->to->block->number] && link->pen != LW_PEN_BROKEN)
                grew = *from = true;
        }
    }
    return upstream;
}

// The last user of the link's reference before the link's own reader, or NULL.
static const struct lw_terminal *user_before(const struct lw_sheet *sheet, const size_t *columns,
                                             const struct lw_sheet_link *link)
{
    const struct lw_sheet_block *block = link->to->block;
    const bool *upstream = lw_node_releases(block->node) ? NULL : find_upstream(sheet, block);
    const struct lw_terminal *last = NULL;
    LW_EACH (other, sheet->links) {
        const struct lw_sheet_block *user = other->to->block;
        if (other->pen == LW_PEN_REFERENCE && other->from->source == link->from->source &&
            user != block && !lw_node_releases(user->node) &&
            (!upstream || upstream[user->number]) &&
            (!last || columns[user->number] > columns[last->block->number]))
            last = other->to;
    }
    return last;
}

// As in LabVIEW, a reference passes through each user to the next, and from the last to its
// release. That takes far fewer long wires than a branch for each.
static void thread_references(struct lw_sheet *sheet, const size_t *columns)
{
    LW_EACH (link, sheet->links) {
        const struct lw_terminal *user =
            link->pen == LW_PEN_REFERENCE ? user_before(sheet, columns, link) : NULL;
        if (user)
            link->from =
                lw_sheet_terminal(sheet, &user->block->outputs,
                                  (struct lw_terminal){user->block, 0, user->kind, user->name,
                                                       .source = link->from->source});
    }
}

static void swap_rows(struct lw_sheet_link *upper, struct lw_sheet_link *lower)
{
    LW_EACH (input, upper->to->block->inputs)
        if (*input == upper->to || *input == lower->to)
            *input = *input == upper->to ? lower->to : upper->to;
    struct lw_sheet_link first = *upper;
    *upper = *lower;
    *lower = first;
}

// The inputs of a map have no order of their own. With the nearest source on top, the main chain
// runs straight, and wires from farther away pass under it side by side.
static void sort_named_inputs(struct lw_sheet *sheet, const size_t *columns)
{
    LW_EACH (link, sheet->links)
        for (struct lw_sheet_link *lower = link; lower > sheet->links.items; lower--) {
            struct lw_sheet_link *upper = lower - 1;
            if (upper->to->block != lower->to->block || !upper->to->is_of_map ||
                !lower->to->is_of_map ||
                columns[upper->from->block->number] >= columns[lower->from->block->number])
                break;
            swap_rows(upper, lower);
        }
}

// Rows of acquiring and releasing pairs, about as wide as the rest of the diagram.
static void fill_resource_frame(struct lw_sheet *sheet, const size_t *columns)
{
    size_t width = 0;
    LW_EACH (block, sheet->blocks)
        width = columns[(*block)->number] > width ? columns[(*block)->number] : width;
    size_t pairs_in_row = width < 3 ? 2 : (width + 1) / 2;
    size_t pairs = 0;
    const struct lw_sheet_block *before = NULL;
    LW_EACH (link, sheet->links) {
        if (link->to->block->frame != sheet->resource_frame)
            continue;
        if (pairs++ % pairs_in_row != 0)
            add_spacer(sheet, before, link->from->block);
        before = link->to->block;
    }
}

static size_t widest_bundle(const struct lw_sheet *sheet, const size_t *columns)
{
    size_t widest = 0;
    LW_EACH (block, sheet->blocks) {
        size_t links = 0;
        LW_EACH (link, sheet->links)
            links += link->to->block->frame != sheet->resource_frame &&
                     columns[link->to->block->number] == columns[(*block)->number];
        widest = links > widest ? links : widest;
    }
    return widest;
}

void lw_sheet_arrange(struct lw_sheet *sheet)
{
    thread_references(sheet, find_columns(sheet));
    pin_to_edges(sheet);
    size_t *columns = find_columns(sheet);
    sheet->widest_bundle = widest_bundle(sheet, columns);
    sort_named_inputs(sheet, columns);
    if (sheet->resource_frame)
        fill_resource_frame(sheet, columns);
    put_releases_last(sheet, columns, LW_ROLE_FREE);
    put_releases_last(sheet, columns, LW_ROLE_RELEASE_LIBRARY);
    put_releases_last(sheet, columns, LW_ROLE_RELEASE_DEVICE);
}
