#include "base/diagnostics.h"

#include <stdlib.h>
#include <string.h>

void lw_diagnose_as(struct lw_diagnostics *diagnostics, enum lw_severity severity, int code,
                    struct lw_position at, const char *message)
{
    struct lw_diagnostic diagnostic = {.severity = severity, .code = code, .at = at};
    diagnostic.message = lw_arena_string(diagnostics->arena, message, strlen(message));
    LW_PUSH(diagnostics->arena, diagnostics->list, diagnostic);
    diagnostics->errors += severity == LW_SEVERITY_ERROR;
    diagnostics->data_errors += severity == LW_SEVERITY_DATA;
}

void lw_diagnose(struct lw_diagnostics *diagnostics, struct lw_position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = lw_arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    lw_diagnose_as(diagnostics, LW_SEVERITY_ERROR, LW_CODE_BAD_ARGUMENT, at, message);
}

static struct lw_diagnostic *latest(struct lw_diagnostics *diagnostics)
{
    return &diagnostics->list.items[diagnostics->list.count - 1];
}

void lw_diagnose_note(struct lw_diagnostics *diagnostics, struct lw_position at, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct lw_note note = {at, lw_arena_vformat(diagnostics->arena, format, arguments)};
    va_end(arguments);
    LW_PUSH(diagnostics->arena, latest(diagnostics)->notes, note);
}

void lw_diagnose_fix(struct lw_diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    latest(diagnostics)->fix = lw_arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
}

static int compare(const void *left, const void *right)
{
    const struct lw_diagnostic *a = left;
    const struct lw_diagnostic *b = right;
    int by_file = strcmp(a->at.file ? a->at.file : "", b->at.file ? b->at.file : "");
    if (by_file)
        return by_file;
    if (a->at.line != b->at.line)
        return a->at.line - b->at.line;
    if (a->at.column != b->at.column)
        return a->at.column - b->at.column;
    return strcmp(a->message, b->message);
}

void lw_diagnostics_sort(struct lw_diagnostics *diagnostics)
{
    struct lw_diagnostic *items = diagnostics->list.items;
    if (!items)
        return;
    qsort(items, diagnostics->list.count, sizeof *items, compare);
    size_t kept = 0;
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        if (kept == 0 || compare(&items[kept - 1], &items[i]) != 0) {
            items[kept++] = items[i];
        } else {
            diagnostics->errors -= items[i].severity == LW_SEVERITY_ERROR;
            diagnostics->data_errors -= items[i].severity == LW_SEVERITY_DATA;
        }
    }
    diagnostics->list.count = kept;
}

static void print_line(FILE *stream, struct lw_position at, const char *label, const char *message)
{
    if (at.file && at.line)
        fprintf(stream, "%s:%d:%d: ", at.file, at.line, at.column);
    else if (at.file)
        fprintf(stream, "%s: ", at.file);
    fprintf(stream, "%s: %s\n", label, message);
}

void lw_diagnostic_print(const struct lw_diagnostic *diagnostic, FILE *stream)
{
    const char *label = diagnostic->severity == LW_SEVERITY_WARNING ? "warning" : "error";
    print_line(stream, diagnostic->at, label, diagnostic->message);
    LW_EACH (note, diagnostic->notes)
        print_line(stream, note->at, "note", note->message);
    if (diagnostic->fix)
        fprintf(stream, "  fix: %s\n", diagnostic->fix);
}
