#include "io/formats/support.h"

#include <string.h>

#include "base/text.h"
#include "base/utf8.h"

const char *lw_dataset_shown(struct lw_arena *arena, const struct lw_part *part)
{
    return lw_utf8_text(arena, part->name, strlen(part->name));
}

static const char *listed(struct lw_arena *arena, const struct lw_contents *contents)
{
    const char **names = LW_NEW_ARRAY(arena, const char *, contents->parts.count);
    for (size_t i = 0; i < contents->parts.count; i++)
        names[i] = lw_dataset_shown(arena, &contents->parts.items[i]);
    return lw_listed(arena, names, contents->parts.count);
}

const char *lw_dataset_only(struct lw_arena *arena, const struct lw_contents *contents,
                            const char *file_name, struct lw_error *error)
{
    if (contents->parts.count == 1)
        return contents->parts.items[0].name;
    if (contents->parts.count == 0)
        lw_error_set(error, LW_CODE_FILE_IO, "%s holds no dataset", file_name);
    else
        lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%s has %zu datasets; set 'dataset' to one of %s",
                     file_name, contents->parts.count, listed(arena, contents));
    return NULL;
}

// A name without its groups counts as a near miss.
const char *lw_dataset_suggestion(struct lw_arena *arena, const struct lw_contents *contents,
                                  const char *typed)
{
    struct lw_spelling spelling = {.typed = typed + (typed[0] == '/')};
    LW_EACH (part, contents->parts) {
        if (strcmp(lw_dataset_shown(arena, part) + 1, spelling.typed) == 0)
            return "several names that are not UTF-8 look so; give its own bytes with --set";
        if (strcasecmp(lw_path_name(part->name), spelling.typed) == 0)
            return lw_arena_format(arena, "did you mean '%s'?", part->name);
        lw_spelling_offer(&spelling, part->name + 1);
    }
    if (contents->parts.count == 0)
        return "it has none that holds numbers";
    return lw_spelling_is_close(&spelling)
               ? lw_arena_format(arena, "did you mean '/%s'?", spelling.best)
               : lw_arena_format(arena, "set 'dataset' to one of %s", listed(arena, contents));
}
