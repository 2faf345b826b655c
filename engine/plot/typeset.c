#include "plot/scene.h"

#include <string.h>

#include "base/utf8.h"

static const char ellipsis[] = "…";

const char *lw_typeset_clean(struct lw_arena *arena, const char *bytes)
{
    char *text = lw_utf8_text(arena, bytes, strlen(bytes));
    for (char *blank = text; (blank = strpbrk(blank, "\t\r\n"));)
        *blank = ' ';
    return text;
}

// As a fraction of the font's size.
static double character_width(const char *text)
{
    if (lw_utf8_is_wide(text) || strchr("mMW@%", *text))
        return 1;
    if (strchr(" .,:;'!|/\\()[]-fijlrtIJ", *text))
        return 0.36;
    if ((*text >= 'A' && *text <= 'Z') || strchr("w&<>=+#~^", *text))
        return 0.78;
    return lw_utf8_length(text) > 1 ? 0.72 : 0.64;
}

double lw_typeset_width(const char *text, double size)
{
    double width = 0;
    for (; *text; text += lw_utf8_length(text))
        width += size * character_width(text);
    return width;
}

static size_t fitting_length(const char *text, double size, double width)
{
    const char *end = text;
    while (*end && (width -= size * character_width(end)) >= 0)
        end += lw_utf8_length(end);
    return (size_t)(end - text);
}

const char *lw_typeset_cut(struct lw_arena *arena, const char *text, double size, double width)
{
    if (lw_typeset_width(text, size) <= width)
        return text;
    int length = (int)fitting_length(text, size, width - size);
    return lw_arena_format(arena, "%.*s%s", length, text, ellipsis);
}

const char *lw_typeset_abridge(struct lw_arena *arena, const char *text, double size, double width)
{
    double rest = lw_typeset_width(text, size);
    if (rest <= width)
        return text;
    double half = (width - size) / 2;
    const char *tail = text;
    for (; *tail && rest > half; tail += lw_utf8_length(tail))
        rest -= size * character_width(tail);
    return lw_arena_format(arena, "%.*s%s%s", (int)fitting_length(text, size, half), text, ellipsis,
                           tail);
}

const char *lw_typeset_take_line(struct lw_arena *arena, const char **text, double size,
                                 double width)
{
    const char *start = *text;
    size_t length = fitting_length(start, size, width);
    const char *space = start[length] ? memrchr(start, ' ', length + 1) : NULL;
    if (space && space > start)
        length = (size_t)(space - start);
    *text = start + length + strspn(start + length, " ");
    return lw_arena_string(arena, start, length);
}
