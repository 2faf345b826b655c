// Text on its way to a terminal. Users' text may have any bytes, and some of those are commands.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

// Users' text may have bytes that a terminal obeys. This copies text with <U+001B> for each control
// character but a line feed or a tab, and <9B> for each byte that is not UTF-8. It stops where
// `into` is full, and gives the rest of the text. It allocates nothing, and is safe in a signal
// handler.
const char *lw_escape_controls(const char *text, char *into, size_t capacity);

// As fputs, fprintf and vfprintf, with those escapes.
void lw_put_escaped(const char *text, FILE *stream);
LW_PRINTF(2) void lw_print_escaped(FILE *stream, const char *format, ...);
void lw_vprint_escaped(FILE *stream, const char *format, va_list arguments);

// Writes JSON with its own escapes for the control characters that it allows in a string.
void lw_put_json(const char *json, FILE *stream);
