// Text for terminals and other programs. A path, a control's value or a name may be any bytes.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

#define LW_REPLACEMENT_CHARACTER "\uFFFD"

// A copy to be freed, with U+FFFD for each byte that is not UTF-8. NULL if memory ran out.
char *lw_utf8_filter(const char *bytes);

// As lw_utf8_filter, in an arena. It also replaces unprintable characters, but not tabs or line
// ends.
char *lw_utf8_text(struct lw_arena *arena, const char *bytes, size_t length);

// The next four look at the character that `text` starts with.

size_t lw_utf8_length(const char *text);

// Takes any bytes. Gives the character's length, or 0 if it is not UTF-8.
size_t lw_utf8_decode(const char *text, uint32_t *code);

// From U+3000 on, most are ideographs or pictures, and twice as wide as a letter.
bool lw_utf8_is_wide(const char *text);

// The character's escape in XML text, or NULL if it needs none.
const char *lw_xml_escape(const char *text);

// Users' text may have bytes that a terminal obeys. This copies text with <U+001B> for each control
// character but a line feed or a tab, and <9B> for each byte that is not UTF-8. It stops where
// `into` is full, and gives the rest of the text. It allocates nothing, and is safe in a signal
// handler.
const char *lw_escape_controls(const char *text, char *into, size_t capacity);

// As fputs, with the escapes of lw_escape_controls.
void lw_put_escaped(const char *text, FILE *stream);

// A copy with the escapes of lw_escape_controls.
const char *lw_escaped(struct lw_arena *arena, const char *text);

// A copy to be freed, with JSON's own escapes for the control characters that it allows in a
// string. NULL if memory ran out.
char *lw_escape_json(const char *json);
