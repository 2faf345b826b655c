#include "graph/nodes.h"

#include <string.h>

#include "formula/literal.h"
#include "graph/params.h"

// A wire may name a node further down, so wires are joined when every node is there.
struct loose_wire {
    struct lw_node *to;
    const struct lw_port *port;
    const struct lw_yaml *from;
    const char *subject;
    const char *name; // on a port that takes a map
};

struct reader {
    struct lw_graph *graph;
    struct lw_scope *scope;
    struct lw_arena *arena;
    struct lw_diagnostics *diagnostics;
    lw_vocabulary types, ids;
    struct lw_names keys_by_type;
    LW_LIST(struct loose_wire) wires;
};

// A node whose keys are being read.
struct draft {
    struct lw_node *node;
    const char *subject; // "FFT 'spectrum'"
    const struct lw_yaml *map;
    struct lw_keys keys;
};

static bool read_nodes(struct reader *reader, const struct lw_yaml *map, struct lw_node *loop);

static const char *subject_of(struct reader *reader, const struct draft *draft, const char *key)
{
    return lw_arena_format(reader->arena, "%s: '%s'", draft->subject, key);
}

// The value of `type`, or of a key that is nearly that and is reported with the other keys.
static const struct lw_yaml *find_type(const struct lw_yaml *map)
{
    const struct lw_yaml *value = lw_yaml_find(map, "type");
    if (value)
        return value;
    LW_EACH (entry, map->entries) {
        struct lw_spelling spelling = {.typed = "type"};
        lw_spelling_offer(&spelling, entry->key);
        if (spelling.distance <= 1 && strcmp(entry->key, "dtype") != 0)
            return entry->value;
    }
    return NULL;
}

// NULL if it cannot be told.
static const struct lw_node_type *read_type(struct reader *reader,
                                            const struct lw_yaml_entry *entry)
{
    struct lw_diagnostics *diagnostics = reader->diagnostics;
    const char *subject = lw_arena_format(reader->arena, "node %s", lw_quoted(entry->key).text);
    if (!lw_expect(diagnostics, entry->value, LW_YAML_MAP, subject, "a map with a 'type'"))
        return NULL;
    const struct lw_yaml *name = find_type(entry->value);
    if (!name) {
        lw_diagnose(diagnostics, entry->at, "%s has no 'type'", subject);
        return NULL;
    }
    name = lw_substitute(reader->scope, name);
    const struct lw_node_type *type = lw_registry_find(reader->graph->registry, name->text);
    if (type || name->kind == LW_YAML_INVALID)
        return type;
    lw_diagnose(diagnostics, name->at, "%s: there is no type %s", subject,
                lw_yaml_phrase(name).text);
    const char *meant = lw_suggest(diagnostics, name->text, &reader->types, NULL);
    return meant ? lw_registry_find(reader->graph->registry, meant) : NULL;
}

// The id under which the node is added: its own, unless that is taken.
static const char *claim_id(struct reader *reader, const struct lw_yaml_entry *entry)
{
    const char *id = entry->key;
    if (entry->value->kind != LW_YAML_INVALID && (!*id || id[lw_word_length(id)]))
        lw_diagnose(reader->diagnostics, entry->at, "the id %s must be letters, digits and '_'",
                    lw_quoted(id).text);

    struct lw_node *first = lw_names_find(&reader->graph->ids, id);
    if (!first) {
        LW_PUSH(reader->arena, reader->ids, id);
        return id;
    }
    lw_diagnose(reader->diagnostics, entry->at, "duplicate id %s", lw_quoted(id).text);
    lw_diagnose_note(reader->diagnostics, first->at, "it is first used here");
    lw_diagnose_fix(reader->diagnostics, "rename one: ids are unique in a file, loops included");
    first->broken = true; // a wire to it may be meant for the other
    return lw_arena_format(reader->arena, "%s#%zu", id, reader->graph->nodes.count);
}

static const lw_vocabulary *keys_of(struct reader *reader, const struct lw_node_type *type)
{
    lw_vocabulary *keys = lw_names_find(&reader->keys_by_type, type->name);
    if (keys)
        return keys;
    struct lw_arena *arena = reader->arena;
    keys = LW_NEW(arena, lw_vocabulary);
    lw_names_add(&reader->keys_by_type, arena, type->name, keys);

    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (port->kind != LW_PORT_ERROR)
            LW_PUSH(arena, *keys, port->key);
    for (const struct lw_param *param = type->params; param && param->key; param++)
        LW_PUSH(arena, *keys, param->key);
    if (type->role == LW_ROLE_LOOP)
        LW_PUSH(arena, *keys, "nodes");
    LW_PUSH(arena, *keys, lw_when_port.key);
    LW_PUSH(arena, *keys, lw_error_port.key);
    LW_PUSH(arena, *keys, "doc");
    LW_PUSH(arena, *keys, "type");
    return keys;
}

static bool report_missing(struct reader *reader, const struct draft *draft, const char *key,
                           const char *help)
{
    return lw_report_missing(reader->diagnostics, draft->node->at, draft->subject, key, help);
}

static bool read_wire_map(struct reader *reader, struct loose_wire wire)
{
    const struct lw_yaml *map = wire.from;
    if (!lw_expect(reader->diagnostics, map, LW_YAML_MAP, wire.subject,
                   "a map of names to nodes, such as {a: left, b: right}"))
        return false;
    LW_EACH (entry, map->entries) {
        wire.name = entry->key;
        wire.from = entry->value;
        LW_PUSH(reader->arena, reader->wires, wire);
    }
    return true;
}

static bool is_empty(const struct lw_yaml *value)
{
    return value->kind == LW_YAML_MAP ? value->entries.count == 0 : lw_yaml_count(value) == 0;
}

static bool read_port(struct reader *reader, const struct draft *draft, const struct lw_port *port)
{
    const struct lw_yaml *value = lw_key_value(&draft->keys, port->key);
    if (value)
        value = lw_substitute(reader->scope, value);
    bool takes_list = port->kind == LW_PORT_ERROR || port->arity == LW_WIRE_LIST;
    bool takes_map = port->arity == LW_WIRE_MAP;
    if (!value || ((takes_list || takes_map) && is_empty(value)))
        return port->optional || report_missing(reader, draft, port->key, port->help);

    struct loose_wire wire = {draft->node, port, value,
                              .subject = subject_of(reader, draft, port->key)};
    if (takes_map)
        return read_wire_map(reader, wire);
    for (size_t i = 0; i < (takes_list ? lw_yaml_count(value) : 1); i++) {
        wire.from = takes_list ? lw_yaml_item(value, i) : value;
        LW_PUSH(reader->arena, reader->wires, wire);
    }
    return true;
}

static bool read_when(struct reader *reader, const struct draft *draft)
{
    const struct lw_port *port = lw_type_port(draft->node->type, lw_when_port.key);
    if (port)
        return read_port(reader, draft, port);
    const struct lw_yaml *value = lw_yaml_find(draft->map, lw_when_port.key);
    if (!value)
        return true;
    lw_diagnose(reader->diagnostics, value->at,
                "%s takes no 'when': what is acquired is always released, so neither has a "
                "condition",
                draft->subject);
    lw_diagnose_fix(reader->diagnostics, "put 'when' on the nodes that use the resource");
    return false;
}

static bool read_param(struct reader *reader, const struct draft *draft,
                       const struct lw_param *param)
{
    struct lw_node *node = draft->node;
    const struct lw_yaml *value = lw_key_value(&draft->keys, param->key);
    if (!value)
        return !param->required || report_missing(reader, draft, param->key, param->help);
    if (!lw_yaml_find(draft->map, param->key))
        return false; // the key was misspelt, and its value may be meant for another
    node->param_at[param - node->type->params] = value->at;
    value = param->kind == LW_PARAM_TEMPLATE ? lw_substitute_template(reader->scope, value)
                                             : lw_substitute(reader->scope, value);
    return lw_param_set(param, value, node->config, subject_of(reader, draft, param->key),
                        reader->diagnostics);
}

static bool read_doc(struct reader *reader, const struct draft *draft)
{
    const struct lw_yaml *value = lw_key_value(&draft->keys, "doc");
    if (value)
        draft->node->doc =
            lw_substitute_text(reader->scope, value, subject_of(reader, draft, "doc"));
    return !value || draft->node->doc;
}

// Returns the nodes that it holds, or NULL.
static const struct lw_yaml *read_keys(struct reader *reader, struct lw_node *node,
                                       const struct lw_yaml_entry *entry)
{
    const struct lw_node_type *type = node->type;
    struct draft draft = {.node = node, .map = entry->value};
    draft.subject = lw_arena_format(reader->arena, "%s %s", type->name, lw_quoted(entry->key).text);
    draft.keys =
        lw_match_keys(reader->diagnostics, draft.subject, entry->value, keys_of(reader, type));

    bool sound = draft.keys.sound;
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (port->kind != LW_PORT_ERROR)
            sound &= read_port(reader, &draft, port);
    sound &= read_when(reader, &draft);
    sound &= read_port(reader, &draft, lw_type_port(type, lw_error_port.key));
    for (const struct lw_param *param = type->params; param && param->key; param++)
        sound &= read_param(reader, &draft, param);
    sound &= read_doc(reader, &draft);

    const struct lw_yaml *nodes = lw_key_value(&draft.keys, "nodes");
    if (nodes)
        sound &= lw_expect(reader->diagnostics, nodes, LW_YAML_MAP,
                           subject_of(reader, &draft, "nodes"), "a map of ids to nodes");
    else if (type->role == LW_ROLE_LOOP)
        sound &= report_missing(reader, &draft, "nodes", "The nodes that it repeats.");
    node->broken |= !sound;
    return nodes;
}

static bool read_node(struct reader *reader, const struct lw_yaml_entry *entry,
                      struct lw_node *loop)
{
    if (reader->graph->nodes.count == LW_MAX_NODES) {
        lw_diagnose(reader->diagnostics, entry->at, "the graph is over the limit of %d nodes",
                    LW_MAX_NODES);
        return false;
    }
    size_t errors_before = reader->diagnostics->errors;
    const char *id = claim_id(reader, entry);
    struct lw_node *node = lw_graph_add(reader->graph, id, read_type(reader, entry), entry->at);
    node->loop = loop;
    node->broken |= reader->diagnostics->errors > errors_before;

    // Whatever a node of no known type holds is read too, since wires may lead to it.
    const struct lw_yaml *nodes =
        node->type ? read_keys(reader, node, entry) : lw_yaml_find(entry->value, "nodes");
    return lw_yaml_fits(reader->scope->size) && (!nodes || read_nodes(reader, nodes, node));
}

static bool read_nodes(struct reader *reader, const struct lw_yaml *map, struct lw_node *loop)
{
    LW_EACH (entry, map->entries)
        if (!read_node(reader, entry, loop))
            return false;
    return true;
}

static void join(struct reader *reader, const struct loose_wire *wire)
{
    const struct lw_names *ids = &reader->graph->ids;
    if (!lw_expect(reader->diagnostics, wire->from, LW_YAML_SCALAR, wire->subject,
                   "the id of one node")) {
        wire->to->broken = true;
        return;
    }
    struct lw_node *from = lw_names_find(ids, wire->from->text);
    if (!from) {
        wire->to->broken = true;
        lw_diagnose(reader->diagnostics, wire->from->at, "%s is wired to %s, which is no node",
                    wire->subject, lw_yaml_phrase(wire->from).text);
        const char *meant =
            lw_suggest(reader->diagnostics, wire->from->text, &reader->ids, wire->to->id);
        from = meant ? lw_names_find(ids, meant) : NULL;
    }
    if (from)
        LW_PUSH(reader->arena, wire->to->wires,
                (struct lw_wire){wire->port, from, wire->from->at, wire->name});
}

bool lw_read_nodes(struct lw_graph *graph, const struct lw_yaml *map, struct lw_scope *scope)
{
    struct reader reader = {
        .graph = graph, .scope = scope, .arena = graph->arena, .diagnostics = scope->diagnostics};
    for (const struct lw_node_type *const *type = graph->registry->types; *type; type++)
        LW_PUSH(reader.arena, reader.types, (*type)->name);
    if (!read_nodes(&reader, map, NULL))
        return false;
    LW_EACH (wire, reader.wires)
        join(&reader, wire);
    return true;
}
