#include "io/formats/support.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *a, const void *b, void *names)
{
    int64_t i = *(const int64_t *)a;
    int64_t j = *(const int64_t *)b;
    int order = strcmp(((const char **)names)[i], ((const char **)names)[j]);
    return order ? order : (i > j) - (i < j);
}

struct lw_channel_lookup lw_channel_lookup_of(struct lw_arena *arena, const char *const *names,
                                              int64_t count)
{
    size_t named = names ? (size_t)count : 0;
    int64_t *indices = LW_NEW_ARRAY(arena, int64_t, named);
    const char **sorted = LW_NEW_ARRAY(arena, const char *, named);
    for (size_t i = 0; i < named; i++)
        indices[i] = (int64_t)i;
    qsort_r(indices, named, sizeof *indices, by_name, (void *)names);
    for (size_t i = 0; i < named; i++)
        sorted[i] = names[indices[i]];
    return (struct lw_channel_lookup){{sorted, named}, indices, count};
}

size_t lw_channel_lookup_count(const struct lw_channel_lookup *lookup, const char *name,
                               int64_t *first)
{
    struct lw_strings same = lw_strings_matching(lookup->sorted, strncmp, name, strlen(name) + 1);
    if (same.count > 0)
        *first = lookup->indices[same.items - lookup->sorted.items];
    return same.count;
}

// What is neither a name nor a number can only be the start of a name.
int64_t lw_channel_lookup_find(const struct lw_channel_lookup *lookup, const char *wanted)
{
    int64_t index = lw_channel_index(NULL, lookup->count, wanted);
    if (lw_channel_lookup_count(lookup, wanted, &index) > 0 || index >= 0)
        return index;
    struct lw_strings longer = lw_strings_matching(lookup->sorted, strncmp, wanted, strlen(wanted));
    index = lw_channel_index(longer.items, (int64_t)longer.count, wanted);
    return index < 0 ? -1 : lookup->indices[longer.items + index - lookup->sorted.items];
}
