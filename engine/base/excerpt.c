#include "base/diagnostics.h"

#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "os/text.h"

enum {
    TAB_WIDTH = 4,
    MOST_SHOWN = 110, // characters of a line
    LEAST_AFTER = 30, // of the characters shown, from the caret on
};

static const char ellipsis[] = "...";

// The bytes of the line break at `text`, or 0.
static size_t break_length(const char *text)
{
    static const char *const breaks[] = {"\n", "\r\n", "\r", "\xc2\x85", "\u2028", "\u2029", NULL};
    for (const char *const *each = breaks; *each; each++)
        if (strncmp(text, *each, strlen(*each)) == 0)
            return strlen(*each);
    return 0;
}

static const char *line_end(const char *text)
{
    while (*(text += strcspn(text, "\n\r\xc2\xe2")) && !break_length(text))
        text++;
    return text;
}

static const char *skip_characters(const char *text, const char *end, int count)
{
    for (; count > 0 && text < end; count--) {
        bool leads = (unsigned char)*text++ >= 0xc0;
        while (leads && text < end && ((unsigned char)*text & 0xc0) == 0x80)
            text++;
    }
    return text;
}

static const char *word_end(const char *text, const char *end)
{
    const char *next = text + (text < end && *text == '$');
    while (next < end && (*next == '_' || (*next > 0 && iswalnum((wint_t)*next))))
        next++;
    return next > text ? next : skip_characters(text, end, 1);
}

// Whether the character looks like a space or like nothing, or changes how the rest is shown.
static bool is_hidden(wchar_t wide)
{
    return wcwidth(wide) < 0 || wide == 0xa0 || wide == 0xad || wide == 0xfeff ||
           (wide >= 0x2000 && wide <= 0x200f) || (wide >= 0x202a && wide <= 0x202f) ||
           (wide >= 0x2060 && wide <= 0x2069);
}

// Prints part of a line, starting at terminal column `used`, and gives the column after it.
static int show(const char *text, const char *end, int used, FILE *stream)
{
    while (text < end) {
        wchar_t wide = 0;
        size_t length = mbrtowc(&wide, text, (size_t)(end - text), &(mbstate_t){0});
        if (length == 0 || length > (size_t)(end - text)) {
            used += fprintf(stream, "<%02X>", (unsigned char)*text);
            length = 1;
        } else if (wide == '\t') {
            used += fprintf(stream, "%*s", TAB_WIDTH - used % TAB_WIDTH, "");
        } else if (is_hidden(wide)) {
            used += fprintf(stream, "<U+%04X>", (unsigned)wide);
        } else {
            fwrite(text, 1, length, stream);
            used += wcwidth(wide);
        }
        text += length;
    }
    return used;
}

static void print_line(const char *line, const char *end, struct lw_excerpt_span span,
                       struct lw_ink ink, FILE *stream)
{
    const char *caret = skip_characters(line, end, span.column - 1);
    int dropped = span.column - 1 - (MOST_SHOWN - LEAST_AFTER);
    bool is_long = skip_characters(line, end, MOST_SHOWN) < end;
    const char *first = is_long ? skip_characters(line, caret, dropped) : line;
    const char *last = skip_characters(first, end, MOST_SHOWN);
    const char *past =
        span.width ? skip_characters(caret, last, span.width) : word_end(caret, last);

    int margin = fprintf(stream, "%5d", span.line);
    fputs(" | ", stream);
    int before = show(first, caret, first > line ? fprintf(stream, "%s", ellipsis) : 0, stream);
    fputs(ink.on, stream);
    int after = show(caret, past, before, stream);
    fputs(ink.off, stream);
    show(past, last, after, stream);
    fprintf(stream, "%s\n%*s | %*s%s^", last < end ? ellipsis : "", margin, "", before, "", ink.on);
    for (int cell = before + 1; cell < after; cell++)
        fputc('~', stream);
    fprintf(stream, "%s\n", ink.off);
}

void lw_excerpt_print(const char *text, struct lw_excerpt_span span, struct lw_ink ink,
                      FILE *stream)
{
    const char *end = line_end(text);
    for (int line = 1; line < span.line; line++) {
        if (!*end)
            return;
        text = end + break_length(end);
        end = line_end(text);
    }
    if (text == end)
        return;
    lw_locale previous = lw_use_utf8_locale();
    print_line(text, end, span, ink, stream);
    lw_restore_locale(previous);
}
