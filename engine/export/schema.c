#include "export/export.h"

#include "export/schema_values.h"
#include "graph/file.h"

static void add_text(json_t *map, const char *key, const char *help)
{
    lw_schema_add(map, key, false, lw_schema_describe(lw_schema_of_text(), help));
}

static void add_nested(json_t *map, const struct lw_nested_map *nested)
{
    bool has_nodes = nested->kind == LW_NESTED_NODES;
    json_t *schema = has_nodes
                         ? lw_schema_reference("nodes")
                         : json_pack("{s[ss] ss}", "type", "object", "string", "pattern", "\\$");
    lw_schema_add(map, nested->key, has_nodes, lw_schema_describe(schema, nested->help));
}

static json_t *keys_of(const struct lw_node_type *type)
{
    json_t *map = lw_schema_describe(lw_schema_map(), type->summary);
    lw_schema_add(map, "type", false, lw_schema_describe(json_object(), type->summary));
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (!port->hidden)
            lw_schema_add(map, port->key, !port->optional, lw_schema_of_port(port));
    lw_schema_add_params(map, type->params);
    if (type->nested)
        add_nested(map, type->nested);
    for (const struct lw_port *const *port = lw_common_ports; *port; port++)
        if (lw_type_port(type, (*port)->key) == *port)
            lw_schema_add(map, (*port)->key, false, lw_schema_reference((*port)->key));
    lw_schema_add(map, lw_doc_param.key, false, lw_schema_reference(lw_doc_param.key));
    return map;
}

// A node of this type has this type's keys.
static json_t *rule_for(const struct lw_node_type *type)
{
    json_t *name = json_pack("[s]", type->name);
    json_t *rule = json_pack("{s{s{s{ss so}} s[s]} so}", "if", "properties", "type", "type",
                             "string", "pattern", lw_schema_words(name, ""), "required", "type",
                             "then", lw_schema_reference(type->name));
    json_decref(name);
    return rule;
}

static json_t *node(const struct lw_registry *registry)
{
    json_t *names = json_array();
    json_t *summaries = json_array();
    json_t *rules = json_array();
    for (const struct lw_node_type *const *type = registry->types; *type; type++) {
        json_array_append_new(names, json_string((*type)->name));
        json_array_append_new(summaries, json_string((*type)->summary));
        json_array_append_new(rules, rule_for(*type));
    }
    json_t *choice = lw_schema_choice(names);
    json_t *offered = json_array_get(json_object_get(choice, "anyOf"), 0);
    json_object_set_new(offered, "enumDescriptions", summaries);
    return json_pack("{ss s{so} s[s] so}", "type", "object", "properties", "type", choice,
                     "required", "type", "allOf", rules);
}

static json_t *map_of(const char *names, const char *definition)
{
    return json_pack("{ss s{ss} so}", "type", "object", "propertyNames", "pattern", names,
                     "additionalProperties", lw_schema_reference(definition));
}

// A bare default, or a map of these keys.
static json_t *control(void)
{
    json_t *map = lw_schema_map();
    json_object_del(map, "type");
    lw_schema_add(map, "default", false,
                  lw_schema_describe(json_object(), "Without one, the control must be set."));
    add_text(map, "help", "What 'labwire run GRAPH --help' says of it.");
    lw_schema_add(map, "min", false,
                  lw_schema_describe(lw_schema_reference("number"), "The least value."));
    lw_schema_add(map, "max", false,
                  lw_schema_describe(lw_schema_reference("number"), "The greatest value."));
    return map;
}

static json_t *definitions(const struct lw_registry *registry)
{
    json_t *all = lw_schema_value_definitions();
    json_object_set_new(all, "control", control());
    json_object_set_new(all, "nodes", map_of("^[A-Za-z0-9_]+$", "node"));
    json_object_set_new(all, "node", node(registry));
    for (const struct lw_port *const *port = lw_common_ports; *port; port++)
        json_object_set_new(all, (*port)->key, lw_schema_of_port(*port));
    json_object_set_new(all, lw_doc_param.key,
                        lw_schema_describe(lw_schema_of_text(), lw_doc_param.help));
    for (const struct lw_node_type *const *type = registry->types; *type; type++)
        json_object_set_new(all, (*type)->name, keys_of(*type));
    return all;
}

json_t *lw_schema(const struct lw_registry *registry)
{
    json_t *graph = json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#",
                              "title", "Labwire graph");
    json_object_update_new(graph, lw_schema_map());
    json_t *version =
        json_pack("{si si si s[o]}", "default", LW_FORMAT_VERSION, "minimum", LW_FORMAT_VERSION,
                  "maximum", LW_FORMAT_VERSION, "allOf", lw_schema_reference("whole_number"));
    lw_schema_add(graph, "labwire", true, lw_schema_describe(version, "The format's version."));
    add_text(graph, "name", "The graph's title.");
    add_text(graph, "description", "What the graph does.");
    lw_schema_add(
        graph, "controls", false,
        lw_schema_describe(map_of("^[A-Za-z_][A-Za-z0-9_]*$", "control"),
                           "The values that --set may change. A node uses one as $name."));
    lw_schema_add(graph, "nodes", true,
                  lw_schema_describe(lw_schema_reference("nodes"),
                                     "Each node under its id. Their order means nothing."));
    json_object_set_new(graph, "definitions", definitions(registry));
    return graph;
}
