// Takes a graph through the stages of its diagram.
#include <string.h>

#include "export/diagram/output.h"
#include "export/diagram/sheet.h"

bool lw_diagram_draw(struct lw_drawing *drawing, const struct lw_graph *graph,
                     const struct lw_diagnostics *problems, struct lw_error *error)
{
    struct lw_sheet sheet = {0};
    lw_sheet_open(&sheet, graph, drawing->expanded);
    drawing->is_refused =
        !lw_sheet_fits(&sheet, error) ||
        !lw_diagram_check_path(drawing->path, graph, drawing->graph_path, drawing->report, error);
    if (drawing->is_refused ||
        (drawing->report &&
         !lw_sheet_read_report(&sheet, drawing->report, &drawing->unreported_id, error)))
        return false;
    lw_sheet_mark_problems(&sheet, problems);
    lw_sheet_link(&sheet);
    lw_sheet_arrange(&sheet);
    lw_sheet_dig_tunnels(&sheet);
    const char *dot = lw_sheet_dot(&sheet);
    struct lw_picture picture = {dot, strlen(dot)};
    return (strcmp(drawing->format, "dot") == 0 ||
            lw_graphviz_draw(sheet.arena, dot, drawing->format, &picture, error)) &&
           lw_diagram_save(sheet.arena, drawing->path, picture, error);
}
