// What `labwire nodes` says of the node types.
#include <string.h>

#include "base/text.h"
#include "export/export.h"

enum {
    PAGE_WIDTH = 80,
    STEP = 4, // of indentation
};

// Breaks the text at spaces, indents each line, and ends the last.
static void write_paragraph(struct lw_strbuf *out, int indent, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        while (text[length]) {
            int longer = length + 1 + (int)strcspn(text + length + 1, " ");
            if (indent + longer > PAGE_WIDTH)
                break;
            length = longer;
        }
        lw_strbuf_format(out, "%*s%.*s\n", indent, "", length, text);
        text += length + (text[length] == ' ');
    }
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void write_keys(struct lw_strbuf *out, const char *heading, const json_t *keys, int indent)
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        if (json_object_get(key, "common"))
            continue;
        lw_strbuf_format(out, "%s%*s%s: %s", i ? "" : heading, indent, "", text_of(key, "key"),
                         text_of(key, "takes"));
        if (json_is_true(json_object_get(key, "required")))
            lw_strbuf_add(out, "; required");
        const json_t *preset = json_object_get(key, "default");
        if (preset)
            lw_strbuf_format(out, "; default %s",
                             json_is_string(preset)
                                 ? json_string_value(preset)
                                 : lw_json_dump(out->arena, preset, JSON_REAL_PRECISION(15)));
        lw_strbuf_add(out, "\n");
        write_paragraph(out, indent + STEP, text_of(key, "help"));
        write_keys(out, "", json_object_get(key, "fields"), indent + STEP);
    }
}

static void write_common_keys(struct lw_strbuf *out, const json_t *keys)
{
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (json_object_get(json_array_get(keys, i), "common"))
            lw_strbuf_format(out, " %s", text_of(json_array_get(keys, i), "key"));
}

const char *lw_type_help(struct lw_arena *arena, const struct lw_node_type *type)
{
    struct lw_strbuf *out = &(struct lw_strbuf){.arena = arena};
    const json_t *description = lw_json_keep(arena, lw_describe_type(type));
    const json_t *ports = json_object_get(description, "ports");
    const json_t *params = json_object_get(description, "parameters");
    lw_strbuf_format(out, "%s\n", type->name);
    write_paragraph(out, 2, type->summary);
    write_keys(out, "\nPorts, each wired from a node by its id\n", ports, 2);
    write_keys(out, "\nParameters\n", params, 2);
    write_keys(out, "\nResults, each wired as ID.NAME; ID alone is the first\n",
               json_object_get(description, "results"), 2);
    lw_strbuf_add(out, "\nIt also takes:");
    write_common_keys(out, ports);
    write_common_keys(out, params);
    lw_strbuf_add(out, "\n");
    return lw_strbuf_text(out);
}

static const char *hint_for(const struct lw_node_type *type, const char *typed)
{
    for (const struct lw_hint *hint = type->name_hints; hint && hint->word; hint++)
        if (strcasecmp(hint->word, typed) == 0)
            return hint->fix;
    return NULL;
}

const char *lw_type_suggestion(struct lw_arena *arena, const struct lw_registry *registry,
                               const char *typed)
{
    struct lw_spelling spelling = {.typed = typed};
    for (const struct lw_node_type *const *type = registry->types; *type; type++) {
        lw_spelling_offer(&spelling, (*type)->name);
        const char *hint = hint_for(*type, typed);
        if (hint)
            return lw_arena_format(arena, "; %s", hint);
    }
    return lw_spelling_is_close(&spelling)
               ? lw_arena_format(arena, "; did you mean '%s'?", spelling.best)
               : "";
}

const char *lw_type_list(struct lw_arena *arena, const struct lw_registry *registry)
{
    struct lw_strbuf out = {.arena = arena};
    for (const struct lw_node_type *const *type = registry->types; *type; type++)
        lw_strbuf_format(&out, "%-15s %s\n", (*type)->name, (*type)->summary);
    return lw_strbuf_text(&out);
}
