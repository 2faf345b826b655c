// What stands under the diagram.
#include "export/diagram/labels.h"

enum {
    TITLE_SIZE = 14,
    TEXT_SIZE = 10,

    COLUMNS = 110,
    MOST_LINES = 6,
};

static void add_paragraph(struct lw_strbuf *out, const char *text, const char *colour)
{
    if (text)
        lw_markup_row(
            out, text,
            (struct lw_font){TEXT_SIZE, colour, .columns = COLUMNS, .most_lines = MOST_LINES});
}

static void add_problems(struct lw_strbuf *out, const struct lw_sheet *sheet)
{
    for (size_t i = 0; i < sheet->problems.count; i++) {
        const char *message = sheet->problems.items[i]->message;
        add_paragraph(out, lw_arena_format(out->arena, "Problem %zu: %s", i + 1, message),
                      LW_ALARM);
    }
    if (sheet->further_problems)
        add_paragraph(out, lw_arena_format(out->arena, "and %zu more", sheet->further_problems),
                      LW_ALARM);
}

void lw_label_caption(struct lw_strbuf *out, const struct lw_sheet *sheet)
{
    const struct lw_graph *graph = sheet->graph;
    lw_markup_table(out, "cellpadding=\"2\"");
    lw_strbuf_add(out, "<tr><td height=\"10\"></td></tr>\n");
    if (graph->name)
        lw_markup_row(out, graph->name,
                      (struct lw_font){TITLE_SIZE, LW_INK, .bold = true, .columns = COLUMNS / 2,
                                       .most_lines = 2});
    add_paragraph(out, graph->description, LW_INK);
    add_problems(out, sheet);
    add_paragraph(out, sheet->run_summary, LW_INK);
    add_paragraph(out, sheet->run_error, LW_ALARM);
    LW_EACH (warning, sheet->run_warnings)
        add_paragraph(out, *warning, LW_INK);
    lw_strbuf_add(out, "<tr><td>");
    lw_label_legend(out, sheet);
    lw_strbuf_add(out, "</td></tr>\n");
    lw_strbuf_add(out, "</table>");
}
