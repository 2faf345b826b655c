// Draws a diagram, and saves it.
#pragma once

#include "base/arena.h"
#include "graph/graph.h"

// Lays out and draws DOT with Graphviz's `dot` program, so that nothing links its libraries.

struct lw_picture {
    const char *bytes;
    size_t size;
};

// `format` is "svg", "png" or "pdf". The same text gives the same bytes.
bool lw_graphviz_draw(struct lw_arena *arena, const char *dot, const char *format,
                      struct lw_picture *picture, struct lw_error *error);

// The file that a diagram goes to.

// "svg", "png", "pdf" or "dot", by the path's extension. NULL, with an error, for any other.
const char *lw_diagram_format(const char *path, struct lw_error *error);

// False if the path leads to the graph's file, to a file that the graph names, or to the report.
// `report` may be NULL.
bool lw_diagram_check_path(const char *path, const struct lw_graph *graph, const char *graph_path,
                           const char *report, struct lw_error *error);

// Replaces the file at once, or leaves it as it was.
bool lw_diagram_save(struct lw_arena *arena, const char *path, struct lw_picture picture,
                     struct lw_error *error);

struct lw_drawing {
    const char *path, *format; // of the picture
    const char *graph_path;
    const char *report; // whose counts, times and error are shown, or NULL
    bool expanded;

    // Results.
    bool is_refused; // the graph is too large, or the picture would replace one of its files
    const char *unreported_id; // a node that the report lacks, or NULL
};

// Draws the graph with its problems, and saves the picture. Call under the guard of its arena.
bool lw_diagram_draw(struct lw_drawing *drawing, const struct lw_graph *graph,
                     const struct lw_diagnostics *problems, struct lw_error *error);
