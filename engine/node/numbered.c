#include "node/numbered.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "os/path.h"

enum {
    MOST_DIGITS = 18 // of an iteration
};

static void add_name(struct lw_name_index *index, struct lw_arena *arena, const char *name,
                     size_t length)
{
    if (strcspn(name, "0123456789") >= length)
        return;
    LW_PUSH(arena, index->by_start, lw_arena_string(arena, name, length));
    const char *dot = memrchr(name, '.', length);
    if (dot)
        LW_PUSH(arena, index->by_start, lw_arena_string(arena, name, (size_t)(dot - name)));
}

void lw_name_index_add(struct lw_name_index *index, struct lw_arena *arena, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        add_name(index, arena, path, length);
    }
}

// As strncasecmp, from the last byte backwards.
static int compare_ends(const char *a, const char *b, size_t most)
{
    size_t i = strlen(a);
    size_t j = strlen(b);
    int order = 0;
    for (; order == 0 && most > 0 && (i > 0 || j > 0); most--)
        order = (i ? tolower((unsigned char)a[--i]) : 0) - (j ? tolower((unsigned char)b[--j]) : 0);
    return order;
}

static int by_start(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_end(const void *a, const void *b)
{
    return compare_ends(*(const char *const *)a, *(const char *const *)b, SIZE_MAX);
}

void lw_name_index_sort(struct lw_name_index *index, struct lw_arena *arena)
{
    const char **names = index->by_start.items;
    if (!names)
        return;
    qsort(names, index->by_start.count, sizeof *names, by_start);
    size_t count = 1;
    for (size_t i = 1; i < index->by_start.count; i++)
        if (strcasecmp(names[count - 1], names[i]) != 0)
            names[count++] = names[i];
    index->by_start.count = count;
    index->by_end = lw_arena_copy(arena, names, count * sizeof *names);
    qsort(index->by_end, count, sizeof *names, by_end);
}

// The first name in the path that has the iteration in it, less any extension after that.
static struct lw_template numbered_name(struct lw_arena *arena, const struct lw_template *paths)
{
    const char **pieces =
        lw_arena_copy(arena, paths->pieces.items, paths->pieces.count * sizeof *pieces);
    size_t last = 1;
    while (last + 1 < paths->pieces.count && !strchr(pieces[last], '/'))
        last++;
    size_t length = strcspn(pieces[last], "/");
    const char *dot = memrchr(pieces[last], '.', length);
    pieces[0] = lw_path_name(pieces[0]);
    pieces[last] =
        lw_arena_string(arena, pieces[last], dot ? (size_t)(dot - pieces[last]) : length);
    return (struct lw_template){{pieces, last + 1}};
}

// The iteration that gives this name, or -1. The name is at least as long as the first piece.
static int64_t iteration_of(const struct lw_template *numbered, const char *name)
{
    const char *digits = name + strlen(numbered->pieces.items[0]);
    int64_t iteration = 0;
    for (int i = 0; i < MOST_DIGITS && isdigit((unsigned char)digits[i]); i++) {
        char own[PATH_MAX];
        iteration = 10 * iteration + (digits[i] - '0');
        if (lw_template_fill(numbered, iteration, own, sizeof own) && strcasecmp(own, name) == 0)
            return iteration;
    }
    return -1;
}

// The runs of a batch differ in the text before the number, or in that after it.
lw_iteration_list lw_name_index_match(const struct lw_name_index *index, struct lw_arena *arena,
                                      const struct lw_template *paths)
{
    lw_iteration_list iterations = {0};
    if (!index->by_end)
        return iterations;
    struct lw_template numbered = numbered_name(arena, paths);
    const char *start = numbered.pieces.items[0];
    const char *end = numbered.pieces.items[numbered.pieces.count - 1];
    size_t count = index->by_start.count;
    struct lw_strings starting = lw_strings_matching(
        (struct lw_strings){index->by_start.items, count}, strncasecmp, start, strlen(start));
    struct lw_strings ending = lw_strings_matching((struct lw_strings){index->by_end, count},
                                                   compare_ends, end, strlen(end));
    struct lw_strings fewer = starting.count < ending.count ? starting : ending;
    LW_EACH (name, fewer) {
        int64_t iteration =
            strncasecmp(*name, start, strlen(start)) == 0 ? iteration_of(&numbered, *name) : -1;
        if (iteration >= 0)
            LW_PUSH(arena, iterations, iteration);
    }
    return iterations;
}

struct listing {
    struct lw_listings *listings;
    const char *folder;
    struct lw_folder *entries; // NULL if it cannot be read
    struct lw_name_index *index;
};

static void list_folder(void *context)
{
    struct listing *listing = context;
    struct lw_arena *arena = listing->listings->arena;
    listing->index = LW_NEW(arena, struct lw_name_index);
    for (const char *name; listing->entries && (name = lw_folder_next(listing->entries));)
        lw_name_index_add(listing->index, arena, name);
    lw_name_index_sort(listing->index, arena);
    lw_names_add(&listing->listings->folders, arena, lw_arena_format(arena, "%s", listing->folder),
                 listing->index);
}

lw_iteration_list lw_listings_match(struct lw_listings *listings, struct lw_arena *arena,
                                    const struct lw_template *paths)
{
    const char *start = paths->pieces.items[0];
    const char *folder = lw_arena_format(arena, "%.*s.", lw_path_folder_length(start), start);
    struct listing listing = {listings, folder, .index = lw_names_find(&listings->folders, folder)};
    if (!listing.index) {
        listing.entries = lw_folder_open(folder);
        bool has_memory = (listing.entries || errno != ENOMEM) &&
                          lw_arena_guard(listings->arena, list_folder, &listing);
        lw_folder_close(listing.entries);
        if (!has_memory)
            lw_arena_give_up(arena);
    }
    return lw_name_index_match(listing.index, arena, paths);
}
