// The problems found in a graph before it runs, each with its place, its notes and its fix.
#pragma once

#include <stdio.h>

#include "base/containers.h"

// Lines and columns count from 1. Line 0 is the file as a whole; a null file is no place at all.
struct lw_position {
    const char *file;
    int line, column;
    const struct lw_call *call; // the Subgraph node that reads the file, or NULL
    int width;                  // the characters of the token there; 0 if that is not known
};

// A Subgraph node.
struct lw_call {
    const char *id; // in the whole graph, as `outer.inner`
    struct lw_position at;
};

enum lw_severity {
    LW_SEVERITY_WARNING,
    LW_SEVERITY_DATA,  // the graph may be right, but a data file is missing or damaged
    LW_SEVERITY_ERROR, // the graph, or the way it was called, cannot be right
};

struct lw_note {
    struct lw_position at;
    const char *message;
};

struct lw_diagnostic {
    enum lw_severity severity;
    int code; // for the report's cluster
    struct lw_position at;
    const char *message;
    LW_LIST(struct lw_note) notes;
    const char *fix;
    const char *cause;  // or NULL
    size_t other_calls; // how many more calls of the subgraph have the same problem
};

// Start with {.arena = arena}.
struct lw_diagnostics {
    struct lw_arena *arena;
    LW_LIST(struct lw_diagnostic) list;
    size_t errors, data_errors;
    struct lw_names sources; // the text of each file that positions name, by its path
};

// Messages start in lower case, put names in 'quotes' and have no full stop.
LW_PRINTF(3)
void lw_diagnose(struct lw_diagnostics *diagnostics, struct lw_position at, const char *format,
                 ...);
LW_PRINTF(3)
void lw_diagnose_warning(struct lw_diagnostics *diagnostics, struct lw_position at,
                         const char *format, ...);
void lw_diagnose_as(struct lw_diagnostics *diagnostics, enum lw_severity severity, int code,
                    struct lw_position at, const char *message);

// These add to the latest diagnostic. A note shows a related place, and a fix says what to do.
LW_PRINTF(3)
void lw_diagnose_note(struct lw_diagnostics *diagnostics, struct lw_position at, const char *format,
                      ...);
LW_PRINTF(2) void lw_diagnose_fix(struct lw_diagnostics *diagnostics, const char *format, ...);

// Gives the latest error a key. Errors with the same key are one mistake, and are reported once.
LW_PRINTF(2) void lw_diagnose_cause(struct lw_diagnostics *diagnostics, const char *format, ...);

// Puts the list in the order of the file, with a subgraph's problems at its call. Drops repeats,
// even from other calls of a subgraph. Later errors with the same cause become notes of the first.
void lw_diagnostics_sort(struct lw_diagnostics *diagnostics);

struct lw_style {
    const struct lw_names *sources; // to quote from; may be NULL
    bool colour;
};

// Prints "file:line:column: error: message", then each note and each call in the same form, and
// then the fix. Each place is followed by its line of the file.
void lw_diagnostic_print(const struct lw_diagnostic *diagnostic, struct lw_style style,
                         FILE *stream);

// The escape sequences that start and end a colour. Both are empty for none.
struct lw_ink {
    const char *on, *off;
};

// Lines and columns count from 1, in characters, and lines end as in YAML.
struct lw_excerpt_span {
    int line, column;
    int width; // 0 stands for the word that starts there
};

// Quotes a line as a compiler does, with a caret under the span. `text` is the whole file, in
// UTF-8. A long line is cut round the span, and what a terminal would hide or obey is spelt out.
// Prints nothing if the file has no such line, or it is empty.
void lw_excerpt_print(const char *text, struct lw_excerpt_span span, struct lw_ink ink,
                      FILE *stream);
