// Leads wires through tunnels at the sides of frames. Left to itself, Graphviz takes them over a
// frame's title or along its border, and sets their other ends above or below it.
#include "export/diagram/sheet.h"

static void add_piece(struct lw_sheet *sheet, struct lw_sheet_link link,
                      const struct lw_terminal *from, struct lw_terminal *to)
{
    link.from = from;
    link.to = to;
    LW_PUSH(sheet->arena, sheet->links, link);
}

// Leads the link from `from` to the frame's tunnel for it, which its other branches share.
static const struct lw_terminal *through_tunnel(struct lw_sheet *sheet, struct lw_names *tunnels,
                                                const struct lw_sheet_link *link,
                                                const struct lw_terminal *from,
                                                struct lw_sheet_frame *frame,
                                                enum lw_edge_of_frame edge)
{
    const char *key = lw_arena_format(sheet->arena, "%zu %zu %zu", frame->number,
                                      link->from->block->number, link->from->number);
    struct lw_terminal *tunnel = lw_names_find(tunnels, key);
    if (tunnel)
        return tunnel;
    tunnel = LW_NEW(sheet->arena, struct lw_terminal);
    tunnel->block = lw_sheet_add_block(sheet, LW_BLOCK_TUNNEL, frame->owner, frame);
    tunnel->block->pinned = edge;
    tunnel->block->pen = link->pen;
    lw_names_add(tunnels, sheet->arena, key, tunnel);
    add_piece(sheet, *link, from, tunnel);
    return tunnel;
}

static bool stands_at(const struct lw_sheet_block *block, const struct lw_sheet_frame *frame,
                      enum lw_edge_of_frame edge)
{
    return block->frame == frame && block->pinned == edge;
}

// Gives the last tunnel on the link's way out of its frames and into this one.
static const struct lw_terminal *lead_into(struct lw_sheet *sheet, struct lw_names *tunnels,
                                           const struct lw_sheet_link *link,
                                           struct lw_sheet_frame *frame)
{
    const struct lw_sheet_block *source = link->from->block;
    const struct lw_terminal *last = link->from;
    if (lw_block_is_inside(source, frame)) {
        for (struct lw_sheet_frame *left = source->frame; left != frame; left = left->parent)
            if (!stands_at(source, left, LW_RIGHT_EDGE))
                last = through_tunnel(sheet, tunnels, link, last, left, LW_RIGHT_EDGE);
        return last;
    }
    last = lead_into(sheet, tunnels, link, frame->parent);
    return stands_at(link->to->block, frame, LW_LEFT_EDGE)
               ? last
               : through_tunnel(sheet, tunnels, link, last, frame, LW_LEFT_EDGE);
}

static const struct lw_sheet_block *first_at(const struct lw_sheet_frame *frame,
                                             enum lw_edge_of_frame edge)
{
    LW_EACH (block, frame->blocks)
        if ((*block)->pinned == edge)
            return *block;
    return NULL;
}

// Graphviz does not hold a block at the edge of a frame that has others within it, so the loose
// starts and ends of such a frame are spaced from its edges.
static void brace(struct lw_sheet *sheet, const struct lw_sheet_block *block, bool is_start,
                  bool is_end)
{
    for (const struct lw_sheet_frame *frame = block->frame; frame; frame = frame->parent) {
        if (frame->frames.count == 0 || (frame == block->frame && block->pinned != LW_ANYWHERE))
            continue;
        const struct lw_sheet_block *left = first_at(frame, LW_LEFT_EDGE);
        const struct lw_sheet_block *right = first_at(frame, LW_RIGHT_EDGE);
        if (is_start && left)
            LW_PUSH(sheet->arena, sheet->spacers, (struct lw_spacer){left, block});
        if (is_end && right)
            LW_PUSH(sheet->arena, sheet->spacers, (struct lw_spacer){block, right});
    }
}

static void brace_frames(struct lw_sheet *sheet)
{
    bool *is_fed = LW_NEW_ARRAY(sheet->arena, bool, sheet->blocks.count);
    bool *feeds = LW_NEW_ARRAY(sheet->arena, bool, sheet->blocks.count);
    LW_EACH (link, sheet->links)
        feeds[link->from->block->number] = is_fed[link->to->block->number] = true;
    LW_EACH (item, sheet->blocks) {
        const struct lw_sheet_block *block = *item;
        brace(sheet, block, !is_fed[block->number] && block->pinned != LW_RIGHT_EDGE,
              !feeds[block->number] && block->pinned != LW_LEFT_EDGE);
    }
}

void lw_sheet_dig_tunnels(struct lw_sheet *sheet)
{
    struct lw_names tunnels = {0};
    __typeof__(sheet->links) whole = sheet->links;
    sheet->links = (__typeof__(whole)){0};
    LW_EACH (link, whole) {
        // A broken wire may run backwards.
        bool is_direct = link->pen == LW_PEN_BROKEN;
        add_piece(sheet, *link,
                  is_direct ? link->from : lead_into(sheet, &tunnels, link, link->to->block->frame),
                  link->to);
    }
    brace_frames(sheet);
}
