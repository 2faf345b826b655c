#include "base/diagnostics.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTES = 4 // further errors with the same cause add no notes beyond this
};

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

void lw_diagnose_warning(struct lw_diagnostics *diagnostics, struct lw_position at,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = lw_arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    lw_diagnose_as(diagnostics, LW_SEVERITY_WARNING, LW_CODE_BAD_ARGUMENT, at, message);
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

void lw_diagnose_cause(struct lw_diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    latest(diagnostics)->cause = lw_arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
}

static int compare_places(struct lw_position a, struct lw_position b)
{
    int by_file = strcmp(a.file ? a.file : "", b.file ? b.file : "");
    return by_file ? by_file : a.line != b.line ? a.line - b.line : a.column - b.column;
}

static int depth_of(struct lw_position at)
{
    int depth = 0;
    for (; at.call; at = at.call->at)
        depth++;
    return depth;
}

// Orders by the outermost calls, then by those inside them. A call comes before what it calls.
static int compare_chains(struct lw_position a, struct lw_position b)
{
    int order = depth_of(a) - depth_of(b);
    for (int extra = order; extra > 0; extra--)
        a = a.call->at;
    for (int extra = -order; extra > 0; extra--)
        b = b.call->at;
    for (;; a = a.call->at, b = b.call->at) {
        int by_place = compare_places(a, b);
        order = by_place ? by_place : order;
        if (!a.call || !b.call)
            return order;
    }
}

// Steps to the message's next character, and over the call in an id such as 'call.inner'.
static const char *advance(const char *text, const struct lw_call *call)
{
    if (*text++ != '\'' || !call)
        return text;
    size_t length = strlen(call->id);
    return strncmp(text, call->id, length) == 0 && text[length] == '.' ? text + length + 1 : text;
}

// 0 for the same problem at the same place, through whatever calls.
static int compare_problems(const struct lw_diagnostic *a, const struct lw_diagnostic *b)
{
    int by_place = compare_places(a->at, b->at);
    if (by_place)
        return by_place;
    const char *left = a->message;
    const char *right = b->message;
    while (*left && *left == *right) {
        left = advance(left, a->at.call);
        right = advance(right, b->at.call);
    }
    return (unsigned char)*left - (unsigned char)*right;
}

static int repeats_together(const void *left, const void *right)
{
    const struct lw_diagnostic *a = left;
    const struct lw_diagnostic *b = right;
    int by_problem = compare_problems(a, b);
    return by_problem ? by_problem : compare_chains(a->at, b->at);
}

static int in_reading_order(const void *left, const void *right)
{
    const struct lw_diagnostic *a = left;
    const struct lw_diagnostic *b = right;
    int by_chain = compare_chains(a->at, b->at);
    return by_chain ? by_chain : strcmp(a->message, b->message);
}

static void drop_repeats(struct lw_diagnostics *diagnostics)
{
    struct lw_diagnostic *items = diagnostics->list.items;
    size_t kept = 0;
    const struct lw_call *call = NULL; // of the previous diagnostic
    for (size_t i = 0; i < diagnostics->list.count; call = items[i++].at.call) {
        if (kept == 0 || compare_problems(&items[kept - 1], &items[i]) != 0) {
            items[kept++] = items[i];
            continue;
        }
        items[kept - 1].other_calls += items[i].at.call != call;
        diagnostics->errors -= items[i].severity == LW_SEVERITY_ERROR;
        diagnostics->data_errors -= items[i].severity == LW_SEVERITY_DATA;
    }
    diagnostics->list.count = kept;
}

static void fold_causes(struct lw_diagnostics *diagnostics)
{
    struct lw_names causes = {0};
    size_t kept = 0;
    LW_EACH (item, diagnostics->list) {
        struct lw_diagnostic *place = &diagnostics->list.items[kept];
        struct lw_diagnostic *first =
            item->cause ? lw_names_add(&causes, diagnostics->arena, item->cause, place) : NULL;
        if (!first) {
            *place = *item;
            kept++;
            continue;
        }
        diagnostics->errors--;
        if (first->notes.count < MOST_NOTES)
            LW_PUSH(diagnostics->arena, first->notes, (struct lw_note){item->at, "the same here"});
        else
            first->notes.items[MOST_NOTES - 1].message = "the same here, and further on";
    }
    diagnostics->list.count = kept;
}

void lw_diagnostics_sort(struct lw_diagnostics *diagnostics)
{
    struct lw_diagnostic *items = diagnostics->list.items;
    if (!items)
        return;
    qsort(items, diagnostics->list.count, sizeof *items, repeats_together);
    drop_repeats(diagnostics);
    qsort(items, diagnostics->list.count, sizeof *items, in_reading_order);
    fold_causes(diagnostics);
}
