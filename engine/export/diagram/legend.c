// A grid of samples, each with its meaning: blocks first, then wires.
#include "export/diagram/labels.h"

// Sizes are in points, and fixed: Graphviz would spread the grid over the caption's width.
enum {
    TEXT_SIZE = 9,
    SAMPLE_WIDTH = 24,
    MEANING_WIDTH = 74,
    SWATCH_HEIGHT = 11,
    ROW_HEIGHT = 17,
    MOST_IN_ROW = 7,
};

struct legend {
    struct lw_strbuf cells;
    int rows, in_row, widest;
};

static void add_entry(struct legend *legend, const char *sample, const char *meaning)
{
    if (legend->in_row == MOST_IN_ROW)
        legend->in_row = 0;
    if (legend->in_row++ == 0)
        lw_strbuf_add(&legend->cells, legend->rows++ ? "</tr>\n<tr>" : "<tr>");
    legend->widest = legend->in_row > legend->widest ? legend->in_row : legend->widest;
    lw_strbuf_format(&legend->cells,
                     "<td width=\"%d\">%s</td><td width=\"%d\" cellpadding=\"3\" align=\"left\">",
                     SAMPLE_WIDTH, sample, MEANING_WIDTH);
    lw_markup_text(&legend->cells, meaning, (struct lw_font){TEXT_SIZE, .colour = LW_SOFT_INK});
    lw_strbuf_add(&legend->cells, "</td>\n");
}

static void open_fixed_table(struct lw_strbuf *out, int width, int height)
{
    lw_markup_table(out, lw_arena_format(out->arena,
                                         "cellpadding=\"0\" align=\"left\" fixedsize=\"true\" "
                                         "width=\"%d\" height=\"%d\"",
                                         width, height));
}

// A label cannot hold an edge, so a piece of wire is a row of coloured cells.
static void add_wire(struct legend *legend, const struct lw_pen_style *pen, int thickness)
{
    static const int dashes[] = {[LW_SOLID] = 1, [LW_DASHED] = 6, [LW_DOTTED] = 12};
    struct lw_strbuf sample = {.arena = legend->cells.arena};
    open_fixed_table(&sample, SAMPLE_WIDTH, thickness);
    lw_strbuf_add(&sample, "<tr>");
    for (int i = 0; i < dashes[pen->stroke]; i++)
        lw_strbuf_format(&sample, "<td width=\"%d\" height=\"%d\" bgcolor=\"%s\"></td>",
                         SAMPLE_WIDTH / dashes[pen->stroke], thickness,
                         i % 2 ? "#ffffff" : pen->colour);
    lw_strbuf_add(&sample, "</tr></table>");
    add_entry(legend, lw_strbuf_text(&sample), pen->meaning);
}

static void add_wires(struct legend *legend, const struct lw_sheet *sheet)
{
    bool used[LW_PEN_COUNT] = {0};
    bool has_array = false;
    bool has_single = false;
    LW_EACH (link, sheet->links) {
        used[link->pen] = true;
        has_array |= link->is_array;
        has_single |= !link->is_array && link->pen < LW_PEN_REFERENCE;
    }
    for (enum lw_pen pen = 0; pen < LW_PEN_COUNT; pen++)
        if (used[pen])
            add_wire(legend, &lw_pen_styles[pen], pen < LW_PEN_REFERENCE ? 2 : 1);
    if (has_array)
        add_wire(legend, &(struct lw_pen_style){"array", .colour = LW_SOFT_INK}, 3);
    if (has_single)
        add_wire(legend, &(struct lw_pen_style){"single value", .colour = LW_SOFT_INK}, 1);
}

static void add_swatch(struct legend *legend, const char *fill, bool is_dashed, const char *meaning)
{
    struct lw_strbuf sample = {.arena = legend->cells.arena};
    open_fixed_table(&sample, SAMPLE_WIDTH, SWATCH_HEIGHT);
    lw_strbuf_format(&sample,
                     "<tr><td width=\"%d\" height=\"%d\" border=\"1\" color=\"%s\" "
                     "bgcolor=\"%s\"%s></td></tr></table>",
                     SAMPLE_WIDTH, SWATCH_HEIGHT, LW_SOFT_INK, fill,
                     is_dashed ? " style=\"dashed\"" : "");
    add_entry(legend, lw_strbuf_text(&sample), meaning);
}

static void add_symbol(struct legend *legend, const char *symbol, const char *meaning)
{
    struct lw_strbuf sample = {.arena = legend->cells.arena};
    lw_markup_text(&sample, symbol, (struct lw_font){TEXT_SIZE, .colour = LW_SOFT_INK});
    add_entry(legend, lw_strbuf_text(&sample), meaning);
}

static void add_blocks(struct legend *legend, const struct lw_sheet *sheet)
{
    bool used[LW_TINT_COUNT] = {0};
    bool has_inserted = false;
    bool has_register = false;
    bool has_tunnel = false;
    LW_EACH (block, sheet->blocks) {
        used[lw_block_tint(sheet, *block)] = true;
        has_inserted |= lw_block_is_light(*block);
        has_register |= (*block)->kind == LW_BLOCK_REGISTER;
        has_tunnel |= (*block)->kind == LW_BLOCK_TUNNEL;
    }
    for (enum lw_tint tint = 0; tint < LW_TINT_COUNT; tint++)
        if (used[tint] && lw_tint_styles[tint].meaning)
            add_swatch(legend, lw_tint_styles[tint].fill, false, lw_tint_styles[tint].meaning);
    if (has_inserted)
        add_swatch(legend, "#ffffff", true, "inserted step");
    if (has_register)
        add_symbol(legend, "▼▲", "shift register");
    if (has_tunnel)
        add_symbol(legend, "■", "tunnel");
}

void lw_label_legend(struct lw_strbuf *out, const struct lw_sheet *sheet)
{
    struct legend legend = {.cells.arena = out->arena};
    add_blocks(&legend, sheet);
    legend.in_row = 0;
    add_wires(&legend, sheet);
    if (legend.rows == 0)
        return;
    open_fixed_table(out, legend.widest * (SAMPLE_WIDTH + MEANING_WIDTH), legend.rows * ROW_HEIGHT);
    lw_strbuf_format(out, "%s</tr></table>", lw_strbuf_text(&legend.cells));
}
