#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    NAMES_SHOWN = 8
};

void lw_phrase_add(struct lw_phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

struct lw_phrase lw_bytes_phrase(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    while (amount >= 1024) {
        amount /= 1024;
        unit++;
    }
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%.4g %s", amount, units[unit]);
    return phrase;
}

// Gives the place for `length` more bytes, which a terminator follows.
static char *extend(struct lw_strbuf *buffer, size_t length)
{
    if (buffer->length + length >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + length) + 1;
        char *larger = lw_arena_alloc(buffer->arena, buffer->capacity, 1);
        buffer->text = memcpy(larger, lw_strbuf_text(buffer), buffer->length);
    }
    buffer->length += length;
    return buffer->text + buffer->length - length;
}

void lw_strbuf_append(struct lw_strbuf *buffer, const char *text, size_t length)
{
    memcpy(extend(buffer, length), text, length);
}

void lw_strbuf_add(struct lw_strbuf *buffer, const char *text)
{
    lw_strbuf_append(buffer, text, strlen(text));
}

void lw_strbuf_format(struct lw_strbuf *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *place = extend(buffer, length);
    va_start(arguments, format);
    vsnprintf(place, length + 1, format, arguments);
    va_end(arguments);
}

const char *lw_strbuf_text(const struct lw_strbuf *buffer)
{
    return buffer->text ? buffer->text : "";
}

const char *lw_listed(struct lw_arena *arena, const char *const *names, size_t count)
{
    struct lw_strbuf list = {.arena = arena};
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        lw_strbuf_format(&list, "%s'%.100s'", i ? ", " : "", names[i]);
    if (count > NAMES_SHOWN)
        lw_strbuf_format(&list, " and %zu more", count - NAMES_SHOWN);
    return count ? list.text : "none";
}

const char *lw_replace(struct lw_arena *arena, const char *text, char character, const char *by)
{
    struct lw_strbuf result = {.arena = arena};
    for (const char *found; (found = strchr(text, character)); text = found + 1) {
        lw_strbuf_append(&result, text, (size_t)(found - text));
        lw_strbuf_add(&result, by);
    }
    lw_strbuf_add(&result, text);
    return lw_strbuf_text(&result);
}
