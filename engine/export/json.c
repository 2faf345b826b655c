// JSON in an arena.
#include "export/export.h"

static void release(void *json)
{
    json_decref(json);
}

json_t *lw_json_keep(struct lw_arena *arena, json_t *json)
{
    if (!json)
        lw_arena_give_up(arena);
    lw_arena_defer(arena, release, json);
    return json;
}

const char *lw_json_dump(struct lw_arena *arena, const json_t *json, size_t flags)
{
    return lw_arena_adopt(arena, json_dumps(json, flags | JSON_ENCODE_ANY));
}
