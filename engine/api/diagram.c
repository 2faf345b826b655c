#include "api/diagram.h"

#include <string.h>

#include "api/instance.h"
#include "export/diagram/dot.h"
#include "export/diagram/outcome.h"
#include "export/diagram/output.h"

struct drawing {
    struct lw_front front;
    const char *path, *format;
    const char *report; // or NULL
    bool expanded;
    struct lw_sheet sheet;
    enum labwire_status status;
    struct lw_error error;
};

static bool may_draw(struct drawing *drawing)
{
    const struct lw_graph *graph = drawing->front.checked.graph;
    lw_sheet_open(&drawing->sheet, graph, drawing->expanded);
    return lw_sheet_fits(&drawing->sheet, &drawing->error) &&
           lw_diagram_costs_nothing(drawing->path, graph, drawing->front.options.graph,
                                    drawing->report, &drawing->error);
}

static bool add_report(struct drawing *drawing)
{
    const char *stranger = NULL;
    if (drawing->report &&
        !lw_sheet_read_report(&drawing->sheet, drawing->report, &stranger, &drawing->error))
        return false;
    if (stranger)
        lw_tell(&drawing->front.options, LABWIRE_WARNING,
                "warning: the report '%s' has no node '%s', and may be of another graph",
                drawing->report, stranger);
    return true;
}

static bool write_picture(struct drawing *drawing)
{
    struct lw_sheet *sheet = &drawing->sheet;
    lw_sheet_mark_problems(sheet, &drawing->front.diagnostics);
    lw_sheet_link(sheet);
    lw_sheet_arrange(sheet);
    lw_sheet_dig_tunnels(sheet);
    const char *dot = lw_sheet_dot(sheet);
    struct lw_picture picture = {dot, strlen(dot)};
    return (strcmp(drawing->format, "dot") == 0 ||
            lw_graphviz_draw(sheet->arena, dot, drawing->format, &picture, &drawing->error)) &&
           lw_diagram_save(sheet->arena, drawing->path, picture, &drawing->error);
}

static void note_missing_data(const struct lw_front *front)
{
    LW_EACH (diagnostic, front->diagnostics.list)
        if (diagnostic->severity == LW_SEVERITY_DATA)
            lw_tell(&front->options, LABWIRE_NOTE, "note: some wires are drawn with no type: %s",
                    diagnostic->message);
}

static void draw(void *context)
{
    struct drawing *drawing = context;
    if (!may_draw(drawing)) {
        drawing->status = LABWIRE_REFUSED;
    } else if (!add_report(drawing) || !write_picture(drawing)) {
        drawing->status = drawing->status == LABWIRE_OK ? LABWIRE_FAILED : drawing->status;
    } else {
        note_missing_data(&drawing->front);
        return;
    }
    lw_tell(&drawing->front.options, LABWIRE_ERROR, "error: %s", drawing->error.message);
}

enum labwire_status lw_draw_graph(const struct lw_options *options, const char *path, bool expanded)
{
    struct drawing drawing = {.path = path, .report = options->report, .expanded = expanded};
    drawing.format = lw_diagram_format(path, &drawing.error);
    if (!drawing.format) {
        lw_tell(options, LABWIRE_ERROR, "error: %s", drawing.error.message);
        return LABWIRE_REFUSED;
    }
    struct lw_front *front = &drawing.front;
    if (!lw_front_open(front, options))
        return LABWIRE_FAILED;
    front->options.report = NULL; // the check would take it for an output
    front->needs_no_data = true;
    front->takes_subgraph = true;
    drawing.status = lw_front_check(front, NULL);
    if (drawing.status != LABWIRE_FAILED && front->checked.graph &&
        !lw_front_guard(front, draw, &drawing))
        drawing.status = LABWIRE_FAILED;
    lw_front_close(front);
    return drawing.status;
}
