// Which iterations of a numbered path, such as shot-$(iteration).npy, have names that are in use. A
// batch asks this for each of its runs, so the names are indexed and never searched one by one.
#pragma once

#include "node/type.h"

typedef LW_LIST(int64_t) lw_iteration_list;

// Names of files and folders. Zeroed is empty.
struct lw_name_index {
    LW_LIST(const char *) by_start;
    const char **by_end; // NULL until it is sorted
};

// Adds the name of each folder in the path, and of its file.
void lw_name_index_add(struct lw_name_index *index, struct lw_arena *arena, const char *path);

// Call after the last name is added.
void lw_name_index_sort(struct lw_name_index *index, struct lw_arena *arena);

// The iterations for which the path's first numbered name is in the index, whatever its letter case
// or extension. They may repeat, and are in no order.
lw_iteration_list lw_name_index_match(const struct lw_name_index *index, struct lw_arena *arena,
                                      const struct lw_template *paths);

// A cache of folder listings, each read on first use. Start with {.arena = arena}, which needs no
// guard.
struct lw_listings {
    struct lw_arena *arena;
    struct lw_names folders;
};

// As lw_name_index_match, among the entries of that name's folder. `arena` has the result.
lw_iteration_list lw_listings_match(struct lw_listings *listings, struct lw_arena *arena,
                                    const struct lw_template *paths);
