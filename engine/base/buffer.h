// Builds long texts.
#pragma once

#include "base/arena.h"

// Text that grows in an arena. Start with {.arena = arena}.
struct lw_buffer {
    struct lw_arena *arena;
    char *text;
    size_t length, capacity;
};

void lw_buffer_append(struct lw_buffer *buffer, const char *text, size_t length);
void lw_buffer_add(struct lw_buffer *buffer, const char *text);
LW_PRINTF(2)
__attribute__((nonnull(2))) void lw_buffer_format(struct lw_buffer *buffer, const char *format,
                                                  ...);

// Terminated, and never NULL.
const char *lw_buffer_text(const struct lw_buffer *buffer);

// "'a', 'b'", or the first few "and 9 more", or "none".
const char *lw_listed(struct lw_arena *arena, const char *const *names, size_t count);

// `text` with `by` in place of each `character`.
const char *lw_replace(struct lw_arena *arena, const char *text, char character, const char *by);
