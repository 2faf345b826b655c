#include "export/diagram/sheet.h"

#include "check/relations.h"
#include "export/diagram/labels.h"

enum {
    NARROWEST_GAP = 5,
    WIDEST_GAP = 12,
    MOST_ORDERED_BLOCKS = 60,
};

// Fonts of one width, so that an SVG's text fits its blocks on another machine too.
#define FONT "fontname=\"Helvetica,Arial,sans-serif\""

static const char preamble[] =
    "digraph labwire {\n"
    "graph [rankdir=LR, nodesep=0.24, pad=0.15, labeljust=l, " FONT "];\n"
    "graph [nslimit=4];\n" // or straightening a tangled graph takes minutes
    "node [shape=plain, " FONT "];\n"
    "edge [arrowhead=none, " FONT "];\n";

static const char *frame_style(const struct lw_sheet_frame *frame)
{
    if (!frame->owner)
        return "style=\"dashed,filled\", fillcolor=\"#ffffff\", penwidth=0.8";
    if (lw_node_role(frame->owner) == LW_ROLE_SUBGRAPH)
        return "style=filled, fillcolor=\"#fbfcfe\", penwidth=1";
    return frame->owner->inserted ? "style=\"rounded,filled\", fillcolor=\"#f8f8f6\", penwidth=2"
                                  : "style=\"rounded,filled\", fillcolor=\"#f5f5f2\", penwidth=4";
}

static const char *frame_colour(const struct lw_sheet *sheet, const struct lw_sheet_frame *frame)
{
    if (frame->owner && lw_sheet_node_is_faulty(lw_sheet_node_of(sheet, frame->owner)))
        return LW_ALARM;
    return frame->owner && !frame->owner->inserted ? "#808080" : "#b4b4b4";
}

static void add_pinned(struct lw_strbuf *out, const struct lw_sheet_frame *frame,
                       enum lw_edge_of_frame edge)
{
    bool any = false;
    LW_EACH (block, frame->blocks) {
        if ((*block)->pinned != edge)
            continue;
        if (!any)
            lw_strbuf_format(out, "{rank=%s;", edge == LW_LEFT_EDGE ? "source" : "sink");
        lw_strbuf_format(out, " b%zu;", (*block)->number);
        any = true;
    }
    lw_strbuf_add(out, any ? "}\n" : "");
}

// Whether the block's sources should stand in the order of its rows. Graphviz may crash on that if
// the diagram has frames, and is slow if it is large.
static bool keeps_order(const struct lw_sheet *sheet, const struct lw_sheet_block *block)
{
    size_t values = 0;
    LW_EACH (input, block->inputs)
        values += (*input)->kind == LW_TERMINAL_VALUE;
    return values > 1 && sheet->frame_count == 0 && sheet->blocks.count <= MOST_ORDERED_BLOCKS;
}

static void add_block(struct lw_strbuf *out, const struct lw_sheet *sheet,
                      const struct lw_sheet_block *block)
{
    if (block->kind == LW_BLOCK_MARKER) {
        lw_strbuf_format(out, "b%zu [shape=point, style=invis];\n", block->number);
        return;
    }
    lw_strbuf_format(out, "b%zu [%slabel=<", block->number,
                     keeps_order(sheet, block) ? "ordering=in, " : "");
    lw_label_block(out, sheet, block);
    lw_strbuf_add(out, ">];\n");
}

static void add_frame(struct lw_strbuf *out, const struct lw_sheet *sheet,
                      const struct lw_sheet_frame *frame);

static void add_contents(struct lw_strbuf *out, const struct lw_sheet *sheet,
                         const struct lw_sheet_frame *frame)
{
    LW_EACH (block, frame->blocks)
        add_block(out, sheet, *block);
    LW_EACH (inner, frame->frames)
        if (*inner != sheet->resource_frame)
            add_frame(out, sheet, *inner);
    add_pinned(out, frame, LW_LEFT_EDGE);
    add_pinned(out, frame, LW_RIGHT_EDGE);
}

static void add_frame(struct lw_strbuf *out, const struct lw_sheet *sheet,
                      const struct lw_sheet_frame *frame)
{
    lw_strbuf_format(out, "subgraph cluster%zu {\ngraph [%s, color=\"%s\", margin=14, label=<",
                     frame->number, frame_style(frame), frame_colour(sheet, frame));
    lw_label_frame(out, sheet, frame);
    lw_strbuf_add(out, ">, labelloc=t];\n");
    add_contents(out, sheet, frame);
    lw_strbuf_add(out, "}\n");
}

static void add_link(struct lw_strbuf *out, const struct lw_sheet_link *link)
{
    static const char *const strokes[] = {
        [LW_SOLID] = "solid", [LW_DASHED] = "dashed", [LW_DOTTED] = "dotted"};
    const struct lw_pen_style *pen = &lw_pen_styles[link->pen];
    lw_strbuf_format(
        out, "b%zu:t%zu:e -> b%zu:t%zu:w [color=\"%s\", style=%s, penwidth=%s, weight=%d",
        link->from->block->number, link->from->number, link->to->block->number, link->to->number,
        pen->colour, strokes[pen->stroke], link->is_array ? "2.8" : pen->width, pen->weight);
    if (link->pen == LW_PEN_BROKEN)
        lw_strbuf_format(out, ", label=\"×\", fontsize=20, fontcolor=\"%s\"", pen->colour);
    lw_strbuf_add(out, "];\n");
}

// In tenths of an inch. Many wires between two columns need room to be told apart.
static size_t column_gap(const struct lw_sheet *sheet)
{
    size_t gap = sheet->widest_bundle + 2;
    return gap < NARROWEST_GAP ? NARROWEST_GAP : gap > WIDEST_GAP ? WIDEST_GAP : gap;
}

const char *lw_sheet_dot(const struct lw_sheet *sheet)
{
    struct lw_strbuf out = {.arena = sheet->arena};
    lw_strbuf_format(&out, "%sranksep=%zu.%zu;\n", preamble, column_gap(sheet) / 10,
                     column_gap(sheet) % 10);
    if (sheet->resource_frame) // what comes first is set lowest
        add_frame(&out, sheet, sheet->resource_frame);
    add_contents(&out, sheet, &sheet->root);
    LW_EACH (link, sheet->links)
        add_link(&out, link);

    LW_EACH (spacer, sheet->spacers)
        lw_strbuf_format(&out, "b%zu -> b%zu [style=invis];\n", spacer->left->number,
                         spacer->right->number);
    lw_strbuf_add(&out, "graph [labelloc=b, label=<");
    lw_label_caption(&out, sheet);
    lw_strbuf_add(&out, ">];\n}\n");
    return lw_strbuf_text(&out);
}
