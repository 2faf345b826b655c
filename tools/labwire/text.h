// Builds and prints the command's own messages, and prints the library's.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "labwire/labwire.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))

// A short text that is returned by value.
struct phrase {
    char text[256];
};

// Appends, dropping what does not fit.
PRINTF_LIKE(2) void phrase_add(struct phrase *phrase, const char *format, ...);

// The one of `names`, each followed by a space, that `typed` is a misspelling of; or empty.
struct phrase meant_by(const char *typed, const struct phrase *names);

// Prints to standard error, and escapes any of a terminal's commands that the user has typed.
PRINTF_LIKE(1) void print_error(const char *format, ...);

// An answer goes to standard output, and any other message to standard error.
void print_message(int32_t kind, const char *text, bool is_quiet);

// False, with errno set, if anything could not be written to standard output.
bool flush_output(void);
