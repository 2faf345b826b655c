#include "base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under AddressSanitizer each object gets a block of its own, so that overruns are seen.
#ifdef __SANITIZE_ADDRESS__
enum {
    BLOCK_BYTES = 0
};
#else
enum {
    BLOCK_BYTES = 64 * 1024
};
#endif

// Each prepared op has an arena, so blocks start small, and double up to BLOCK_BYTES.
enum {
    FIRST_BLOCK_BYTES = 1024
};

struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*clean_up)(void *object);
    void *object;
};

struct lw_arena {
    struct block *blocks;
    char *spare; // the unused end of the newest shared block
    size_t spare_bytes, block_bytes;
    struct deferred *deferred;
    jmp_buf *guard;
};

struct lw_arena *lw_arena_create(void)
{
    return calloc(1, sizeof(struct lw_arena));
}

void lw_arena_destroy(struct lw_arena *arena)
{
    if (!arena)
        return;
    while (arena->deferred) {
        struct deferred *call = arena->deferred;
        arena->deferred = call->next;
        call->clean_up(call->object);
        free(call);
    }
    while (arena->blocks) {
        struct block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    free(arena);
}

bool lw_arena_guard(struct lw_arena *arena, void (*body)(void *context), void *context)
{
    jmp_buf here;
    jmp_buf *outer = arena->guard;
    if (setjmp(here)) {
        arena->guard = outer;
        return false;
    }
    arena->guard = &here;
    body(context);
    arena->guard = outer;
    return true;
}

struct attempt {
    bool (*body)(void *context, struct lw_error *error);
    void *context;
    struct lw_error *error;
    bool succeeded;
};

static void make_attempt(void *context)
{
    struct attempt *attempt = context;
    attempt->succeeded = attempt->body(attempt->context, attempt->error);
}

bool lw_arena_attempt(struct lw_arena *arena, bool (*body)(void *context, struct lw_error *error),
                      void *context, struct lw_error *error)
{
    struct attempt attempt = {body, context, error, false};
    return arena && lw_arena_guard(arena, make_attempt, &attempt) ? attempt.succeeded
                                                                  : lw_fail_memory(error);
}

void lw_arena_give_up(struct lw_arena *arena)
{
    longjmp(*arena->guard, 1);
}

void lw_arena_defer(struct lw_arena *arena, void (*clean_up)(void *object), void *object)
{
    struct deferred *call = malloc(sizeof *call);
    if (!call) {
        clean_up(object);
        lw_arena_give_up(arena);
    }
    *call = (struct deferred){arena->deferred, clean_up, object};
    arena->deferred = call;
}

void *lw_arena_adopt(struct lw_arena *arena, void *memory)
{
    if (!memory)
        lw_arena_give_up(arena);
    lw_arena_defer(arena, free, memory);
    return memory;
}

static char *add_block(struct lw_arena *arena, size_t bytes)
{
    struct block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        lw_arena_give_up(arena);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *lw_arena_alloc(struct lw_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        lw_arena_give_up(arena);
    size_t next_bytes = MIN(MAX(2 * arena->block_bytes, FIRST_BLOCK_BYTES), BLOCK_BYTES);
    if (bytes > next_bytes / 4)
        return add_block(arena, bytes);

    bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (!arena->spare || bytes > arena->spare_bytes) {
        arena->spare = add_block(arena, next_bytes);
        arena->spare_bytes = arena->block_bytes = next_bytes;
    }
    char *object = arena->spare;
    arena->spare += bytes;
    arena->spare_bytes -= bytes;
    return object;
}

void *lw_arena_copy(struct lw_arena *arena, const void *from, size_t bytes)
{
    void *copy = lw_arena_alloc(arena, bytes, 1);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

char *lw_arena_string(struct lw_arena *arena, const char *text, size_t length)
{
    char *copy = lw_arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *lw_arena_vformat(struct lw_arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        lw_arena_give_up(arena);
    char *text = lw_arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *lw_arena_format(struct lw_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = lw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *lw_arena_grow(struct lw_arena *arena, void *items, size_t count, size_t *capacity,
                    size_t size)
{
    if (items && count < *capacity)
        return items;
    size_t larger = count ? 2 * count : 2;
    void *moved = lw_arena_alloc(arena, larger, size);
    if (items)
        memcpy(moved, items, count * size);
    *capacity = larger;
    return moved;
}
