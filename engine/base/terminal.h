// Text on its way to a terminal. Users' text may have any bytes, and some of those are commands.
#pragma once

#include <stdio.h>

#include "base/arena.h"

// Users' text may have bytes that a terminal obeys. This copies text with <U+001B> for each control
// character but a line feed or a tab, and <9B> for each byte that is not UTF-8. It stops where
// `into` is full, and gives the rest of the text. It allocates nothing, and is safe in a signal
// handler.
const char *lw_escape_controls(const char *text, char *into, size_t capacity);

// As fputs, with those escapes.
void lw_put_escaped(const char *text, FILE *stream);

// A copy with those escapes.
const char *lw_escaped(struct lw_arena *arena, const char *text);

// A copy to be freed, with JSON's own escapes for the control characters that it allows in a
// string. NULL if memory ran out.
char *lw_escape_json(const char *json);
