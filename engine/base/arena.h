// Memory that lives as long as its owner and is freed all at once. Not thread safe.
//
// Allocation never returns NULL: when memory runs out it leaves the innermost lw_arena_guard, so
// the compiler's passes need no failure paths. Hence allocate only under a guard, and hand whatever
// else must be cleaned up (a parser, a descriptor) to lw_arena_defer.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct lw_arena;

// NULL if memory ran out.
struct lw_arena *lw_arena_create(void);

// Runs the deferred calls, last first, and frees everything. Takes NULL.
void lw_arena_destroy(struct lw_arena *arena);

// Calls body(context). False if it was cut short because memory ran out.
bool lw_arena_guard(struct lw_arena *arena, void (*body)(void *context), void *context);

// As lw_arena_guard, for a body that can fail. Running out of memory is reported in `error`, as is
// a NULL arena.
bool lw_arena_attempt(struct lw_arena *arena, bool (*body)(void *context, struct lw_error *error),
                      void *context, struct lw_error *error);

// Leaves the guard as a failed allocation does. Use it when a library runs out of memory.
_Noreturn void lw_arena_give_up(struct lw_arena *arena);

// Calls clean_up(object) when the arena is destroyed, or at once if that cannot be recorded.
void lw_arena_defer(struct lw_arena *arena, void (*clean_up)(void *object), void *object);

// Takes over memory from malloc, and gives it. NULL counts as a failed allocation.
__attribute__((returns_nonnull)) void *lw_arena_adopt(struct lw_arena *arena, void *memory);

// Zeroed, and aligned for any type.
__attribute__((returns_nonnull)) void *lw_arena_alloc(struct lw_arena *arena, size_t count,
                                                      size_t size);
#define LW_NEW(arena, type) ((type *)lw_arena_alloc(arena, 1, sizeof(type)))
#define LW_NEW_ARRAY(arena, type, count) ((type *)lw_arena_alloc(arena, count, sizeof(type)))

void *lw_arena_copy(struct lw_arena *arena, const void *from, size_t bytes);

// A terminated copy of `length` bytes.
char *lw_arena_string(struct lw_arena *arena, const char *text, size_t length);

LW_PRINTF(2) char *lw_arena_format(struct lw_arena *arena, const char *format, ...);
__attribute__((nonnull(2))) char *lw_arena_vformat(struct lw_arena *arena, const char *format,
                                                   va_list arguments);

// A growing array in an arena. Zeroed is empty. A push may move the items.
#define LW_LIST(type)            \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

#define LW_PUSH(arena, list, ...)                                                                  \
    ((list).items =                                                                                \
         lw_arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

// `item` points at each element in turn. The list must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define LW_EACH(item, list)                              \
    for (__typeof__(*(list).items) *item = (list).items; \
         item && item < (list).items + (list).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// LW_PUSH's helper: `items`, or a larger copy if it is full.
__attribute__((returns_nonnull)) void *lw_arena_grow(struct lw_arena *arena, void *items,
                                                     size_t count, size_t *capacity, size_t size);
