#include <strings.h>

#include "base/terminal.h"
#include "tools/labwire/command.h"
#include "export/catalogue.h"
#include "tools/labwire/print.h"

enum {
    STEP = 4 // of indentation
};

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_default(const json_t *value)
{
    fputs("; default ", stdout);
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void print_keys(const char *heading, const json_t *keys, int indent)
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        if (json_object_get(key, "common"))
            continue;
        printf("%s%*s%s: %s", i ? "" : heading, indent, "", text_of(key, "key"),
               text_of(key, "takes"));
        if (json_is_true(json_object_get(key, "required")))
            fputs("; required", stdout);
        if (json_object_get(key, "default"))
            print_default(json_object_get(key, "default"));
        putchar('\n');
        print_paragraph(indent + STEP, text_of(key, "help"));
        print_keys("", json_object_get(key, "fields"), indent + STEP);
    }
}

static void print_common_keys(const json_t *keys)
{
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (json_object_get(json_array_get(keys, i), "common"))
            printf(" %s", text_of(json_array_get(keys, i), "key"));
}

static void print_type(const struct lw_node_type *type)
{
    json_t *description = lw_describe_type(type);
    const json_t *ports = json_object_get(description, "ports");
    const json_t *params = json_object_get(description, "parameters");
    puts(type->name);
    print_paragraph(2, type->summary);
    print_keys("\nPorts, each wired from a node by its id\n", ports, 2);
    print_keys("\nParameters\n", params, 2);
    fputs("\nIt also takes:", stdout);
    print_common_keys(ports);
    print_common_keys(params);
    putchar('\n');
    json_decref(description);
}

static const char *hint_for(const struct lw_node_type *type, const char *typed)
{
    for (const struct lw_hint *hint = type->name_hints; hint && hint->word; hint++)
        if (strcasecmp(hint->word, typed) == 0)
            return hint->fix;
    return NULL;
}

static enum labwire_status refuse_type(const struct lw_registry *registry, const char *typed)
{
    struct lw_spelling spelling = {.typed = typed};
    const char *hint = NULL;
    for (const struct lw_node_type *const *type = registry->types; *type; type++) {
        lw_spelling_offer(&spelling, (*type)->name);
        hint = hint ? hint : hint_for(*type, typed);
    }
    lw_print_escaped(stderr, "error: there is no type '%s'", typed);
    if (hint)
        fprintf(stderr, "; %s", hint);
    else if (lw_spelling_is_close(&spelling))
        fprintf(stderr, "; did you mean '%s'?", spelling.best);
    fputs("\n'labwire nodes' lists them all.\n", stderr);
    return LABWIRE_REFUSED;
}

static enum labwire_status list_types(const struct lw_registry *registry, bool as_json)
{
    json_t *list = as_json ? json_array() : NULL;
    for (const struct lw_node_type *const *type = registry->types; *type; type++) {
        if (as_json)
            json_array_append_new(list, lw_describe_type(*type));
        else
            printf("%-15s %s\n", (*type)->name, (*type)->summary);
    }
    return as_json ? print_json(list) : LABWIRE_OK;
}

static enum labwire_status show_nodes(const struct arguments *arguments)
{
    const struct lw_registry *registry = arguments->options.nodes;
    if (!arguments->operand)
        return list_types(registry, arguments->json);
    const struct lw_node_type *type = lw_registry_find(registry, arguments->operand);
    if (!type)
        return refuse_type(registry, arguments->operand);
    if (arguments->json)
        return print_json(lw_describe_type(type));
    print_type(type);
    return LABWIRE_OK;
}

const struct command nodes_command = {
    .name = "nodes",
    .summary = "List the node types, or the ports and parameters of one.",
    .operand = "[TYPE]",
    .operand_is_type = true,
    .flags = FLAG_JSON,
    .run = show_nodes,
};
