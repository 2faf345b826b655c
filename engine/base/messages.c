// Prints a diagnostic as a compiler would.
#include "base/diagnostics.h"
#include "base/utf8.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define GREEN "\033[1;32m"
#define YELLOW "\033[1;33m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

struct printer {
    struct lw_style style;
    FILE *stream;
};

static struct lw_ink ink_of(const struct printer *printer, const char *colour)
{
    return printer->style.colour ? (struct lw_ink){colour, PLAIN} : (struct lw_ink){"", ""};
}

static void print_label(const struct printer *printer, const char *label, const char *colour)
{
    struct lw_ink ink = ink_of(printer, colour);
    fprintf(printer->stream, "%s%s:%s ", ink.on, label, ink.off);
}

static void print_place(const struct printer *printer, struct lw_position at)
{
    if (!at.file)
        return;
    struct lw_ink ink = ink_of(printer, BOLD);
    fputs(ink.on, printer->stream);
    lw_put_escaped(at.file, printer->stream);
    fputc(':', printer->stream);
    if (at.line)
        fprintf(printer->stream, "%d:%d:", at.line, at.column);
    fprintf(printer->stream, "%s ", ink.off);
}

// Ends a message's line, and quotes its place.
static void print_source(const struct printer *printer, struct lw_position at, const char *colour)
{
    fputc('\n', printer->stream);
    const struct lw_names *sources = printer->style.sources;
    const char *text = sources && at.file && at.line ? lw_names_find(sources, at.file) : NULL;
    if (text)
        lw_excerpt_print(text, (struct lw_excerpt_span){at.line, at.column, at.width},
                         ink_of(printer, colour), printer->stream);
}

static void print_message(const struct printer *printer, struct lw_position at, const char *label,
                          const char *colour, const char *message)
{
    print_place(printer, at);
    print_label(printer, label, colour);
    lw_put_escaped(message, printer->stream);
    print_source(printer, at, colour);
}

static void print_calls(const struct printer *printer, const struct lw_diagnostic *diagnostic)
{
    for (const struct lw_call *call = diagnostic->at.call; call; call = call->at.call) {
        print_place(printer, call->at);
        print_label(printer, "note", CYAN);
        fputs("in the call '", printer->stream);
        lw_put_escaped(call->id, printer->stream);
        fputc('\'', printer->stream);
        if (call == diagnostic->at.call && diagnostic->other_calls > 0)
            fprintf(printer->stream, ", and in %zu more", diagnostic->other_calls);
        print_source(printer, call->at, CYAN);
    }
}

void lw_diagnostic_print(const struct lw_diagnostic *diagnostic, struct lw_style style,
                         FILE *stream)
{
    const struct printer printer = {style, stream};
    bool warns = diagnostic->severity == LW_SEVERITY_WARNING;
    print_message(&printer, diagnostic->at, warns ? "warning" : "error", warns ? YELLOW : RED,
                  diagnostic->message);
    LW_EACH (note, diagnostic->notes)
        print_message(&printer, note->at, "note", CYAN, note->message);
    print_calls(&printer, diagnostic);
    if (diagnostic->fix)
        print_message(&printer, (struct lw_position){0}, "  fix", GREEN, diagnostic->fix);
}
