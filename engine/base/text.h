// Pieces of messages, text that grows, misspelt names, and durations as people type them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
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
    size_t typos;     // the typing errors between the two; letter case, _ and - count for none
    bool is_tied;     // another name is as likely
};

void lw_spelling_offer(struct lw_spelling *spelling, const char *name);

// Whether `best` is what was meant. A word with another meaning, such as atanh, is close to
// nothing.
bool lw_spelling_is_close(const struct lw_spelling *spelling);

// Text that grows in an arena. Start with {.arena = arena}.
struct lw_strbuf {
    struct lw_arena *arena;
    char *text;
    size_t length, capacity;
};

void lw_strbuf_append(struct lw_strbuf *buffer, const char *text, size_t length);
void lw_strbuf_add(struct lw_strbuf *buffer, const char *text);
LW_PRINTF(2)
__attribute__((nonnull(2))) void lw_strbuf_format(struct lw_strbuf *buffer, const char *format,
                                                  ...);

// Terminated, and never NULL.
const char *lw_strbuf_text(const struct lw_strbuf *buffer);

// "'a', 'b'", or the first few "and 9 more", or "none".
const char *lw_listed(struct lw_arena *arena, const char *const *names, size_t count);

// `text` with `by` in place of each `character`.
const char *lw_replace(struct lw_arena *arena, const char *text, char character, const char *by);

// Takes "8h", "90 min", "1h30m", "500us" or bare seconds. False unless it is above 0.
bool lw_parse_duration(const char *text, double *seconds);
