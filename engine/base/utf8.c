#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GROWTH = sizeof LW_REPLACEMENT_CHARACTER - 1 // the most bytes that one byte can become
};

// The first character, or 0 if it is not UTF-8.
static uint32_t code_of(const char *text)
{
    uint32_t code = 0;
    return lw_utf8_decode(text, &code) ? code : 0;
}

// False for control characters, and for the codes that Unicode gives no character.
static bool is_printable(const char *text)
{
    uint32_t code = code_of(text);
    bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
    bool is_reserved = (code >= 0xfdd0 && code < 0xfdf0) || (code & 0xfffe) == 0xfffe;
    return !is_control && !is_reserved;
}

// Gives the end of the copy, which is terminated. Bad bytes are replaced and not dropped, or "µV"
// in Latin-1 would become "V".
static char *replace_invalid(char *into, const char *bytes, size_t length)
{
    for (size_t at = 0, taken; at < length; at += taken ? taken : 1) {
        char next[5] = "";
        uint32_t code;
        memcpy(next, bytes + at, length - at < 4 ? length - at : 4);
        taken = lw_utf8_decode(next, &code);
        into = taken ? mempcpy(into, next, taken) : stpcpy(into, LW_REPLACEMENT_CHARACTER);
    }
    *into = '\0';
    return into;
}

char *lw_utf8_filter(const char *bytes)
{
    char *text = calloc(strlen(bytes) + 1, MOST_GROWTH);
    if (text)
        replace_invalid(text, bytes, strlen(bytes));
    return text;
}

char *lw_utf8_text(struct lw_arena *arena, const char *bytes, size_t length)
{
    char *mended = lw_arena_alloc(arena, length + 1, MOST_GROWTH);
    const char *end = replace_invalid(mended, bytes, length);
    char *text = lw_arena_alloc(arena, length + 1, MOST_GROWTH);
    for (char *next = text; mended < end; mended += lw_utf8_length(mended))
        if (is_printable(mended) || (*mended && strchr("\t\r\n", *mended)))
            next = mempcpy(next, mended, lw_utf8_length(mended));
        else
            next = stpcpy(next, LW_REPLACEMENT_CHARACTER);
    return text;
}

size_t lw_utf8_length(const char *text)
{
    size_t length = 1;
    while ((text[length] & 0xc0) == 0x80)
        length++;
    return length;
}

size_t lw_utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000}; // for each length
    unsigned char lead = (unsigned char)text[0];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    *code = lead & (length == 1 ? 0xff : 0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    bool leads = (lead & 0xc0) != 0x80 && lead < 0xf8;
    return leads && *code >= least[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

bool lw_utf8_is_wide(const char *text)
{
    return code_of(text) >= 0x3000;
}

const char *lw_xml_escape(const char *text)
{
    switch (*text) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    default:
        return is_printable(text) ? NULL : LW_REPLACEMENT_CHARACTER;
    }
}
