// Pieces of messages, and the nearest valid name for a misspelt one.
#pragma once

#include <stddef.h>

#include "base/error.h"

// A short text returned by value, for use as `lw_bytes_phrase(n).text` among printf's arguments.
struct lw_phrase {
    char text[256];
};

// Appends, dropping what does not fit.
LW_PRINTF(2) void lw_phrase_add(struct lw_phrase *phrase, const char *format, ...);

// "512 B", "1.5 GiB".
struct lw_phrase lw_bytes_phrase(size_t bytes);

// Start with {.typed = word}, offer every valid name, then read `best`.
struct lw_spelling {
    const char *typed;
    const char *best; // the nearest name so far, however far that is
    size_t distance;  // edits from `typed` to `best`; letter case is free and a swap is one
};

void lw_spelling_offer(struct lw_spelling *spelling, const char *name);

// Whether `best` is near enough to be what was meant.
bool lw_spelling_is_close(const struct lw_spelling *spelling);
