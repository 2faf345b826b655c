// Pieces of messages, and the valid name that a misspelt one stands for.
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

// Start with {.typed = word}, offer every valid name, then ask lw_spelling_is_close.
struct lw_spelling {
    const char *typed;
    const char *best; // the name that `typed` most likely misspells, or NULL
    size_t slips;     // the typing errors between the two; letter case, _ and - count for none
    bool is_tied;     // another name is as likely
};

void lw_spelling_offer(struct lw_spelling *spelling, const char *name);

// Whether `best` is what was meant. A word with another meaning, such as atanh, is close to
// nothing.
bool lw_spelling_is_close(const struct lw_spelling *spelling);
