#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_ESCAPE = sizeof "<U+001B>" - 1
};

// The codes from U+202A on change the order in which the rest of a line is shown.
static bool is_control(uint32_t code)
{
    return (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static char *put_escape(char *into, const char *start, uint32_t number, int digits)
{
    into = stpcpy(into, start);
    while (digits-- > 0)
        *into++ = "0123456789ABCDEF"[number >> 4 * digits & 0xf];
    return stpcpy(into, ">");
}

const char *lw_escape_controls(const char *text, char *into, size_t capacity)
{
    for (const char *end = into + capacity; *text && end - into > LONGEST_ESCAPE;) {
        uint32_t code = 0;
        size_t length = lw_utf8_decode(text, &code);
        into = length == 0        ? put_escape(into, "<", (unsigned char)*text, 2)
               : is_control(code) ? put_escape(into, "<U+", code, 4)
                                  : mempcpy(into, text, length);
        text += length ? length : 1;
    }
    *into = '\0';
    return text;
}

void lw_put_escaped(const char *text, FILE *stream)
{
    while (*text) {
        char piece[BUFSIZ];
        text = lw_escape_controls(text, piece, sizeof piece);
        fputs(piece, stream);
    }
}

const char *lw_escaped(struct lw_arena *arena, const char *text)
{
    size_t capacity = LONGEST_ESCAPE * strlen(text) + 1;
    char *escaped = lw_arena_alloc(arena, capacity, 1);
    lw_escape_controls(text, escaped, capacity);
    return escaped;
}

char *lw_escape_json(const char *json)
{
    char *escaped = calloc(strlen(json) + 1, sizeof "\\u001B");
    for (char *into = escaped; escaped && *json;) {
        uint32_t code = 0;
        size_t length = lw_utf8_decode(json, &code);
        into = length > 0 && is_control(code) ? into + sprintf(into, "\\u%04X", code)
                                              : mempcpy(into, json, MAX(length, 1));
        json += MAX(length, 1);
    }
    return escaped;
}
