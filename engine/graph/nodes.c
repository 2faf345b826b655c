// Makes a file's nodes from its `nodes` map.
#include <string.h>

#include "formula/literal.h"
#include "graph/load.h"
#include "graph/loader.h"

// A node whose keys are being read.
struct draft {
    struct lw_namespace *space;
    struct lw_local_node *local;
    struct lw_node *node;
    const char *subject; // "FFT 'spectrum'"
    const struct lw_yaml *map;
    struct lw_keys keys;
};

static const char *subject_of(struct lw_loader *loader, const struct draft *draft, const char *key)
{
    return lw_arena_format(loader->arena, "%s: '%s'", draft->subject, key);
}

// The value of `type`, or of a key that is nearly that and is reported with the other keys.
static const struct lw_yaml *find_type(const struct lw_yaml *map)
{
    const struct lw_yaml *value = lw_yaml_find(map, "type");
    if (value)
        return value;
    LW_EACH (entry, map->entries) {
        struct lw_spelling spelling = {.typed = entry->key};
        lw_spelling_offer(&spelling, "type");
        if (lw_spelling_is_close(&spelling))
            return entry->value;
    }
    return NULL;
}

// The type that was probably meant, or NULL.
static const struct lw_node_type *suggest_type(struct lw_loader *loader, const char *typed,
                                               const struct lw_yaml *map)
{
    struct lw_diagnostics *diagnostics = loader->diagnostics;
    const struct lw_registry *registry = loader->graph->registry;
    for (const struct lw_node_type *const *type = registry->types; *type; type++)
        if (lw_hint(diagnostics, typed, (*type)->name_hints))
            return NULL;
    lw_diagnose_fix(diagnostics, "'labwire nodes' lists the types");
    const char *meant = lw_suggest(diagnostics, typed, &loader->types, NULL);
    if (meant)
        return lw_registry_find(registry, meant);
    for (const struct lw_node_type *const *type = registry->types; *type; type++) {
        const struct lw_nested_map *nested = (*type)->nested;
        if (nested && nested->kind == LW_NESTED_NODES && lw_yaml_find(map, nested->key)) {
            lw_diagnose_fix(diagnostics, "only a %s has '%s'; see 'labwire nodes %s'",
                            (*type)->name, nested->key, (*type)->name);
            return *type;
        }
    }
    return NULL;
}

// NULL if it cannot be told.
static const struct lw_node_type *read_type(struct lw_loader *loader,
                                            const struct lw_yaml_entry *entry)
{
    struct lw_diagnostics *diagnostics = loader->diagnostics;
    const struct lw_yaml *name = find_type(entry->value);
    name = name ? lw_substitute(&loader->scope, name) : NULL;
    const struct lw_node_type *type =
        name ? lw_registry_find(loader->graph->registry, name->text) : NULL;
    if (type || (name ? name : entry->value)->kind == LW_YAML_INVALID)
        return type;

    const char *subject = lw_arena_format(loader->arena, "node %s", lw_quoted(entry->key).text);
    if (name) {
        lw_diagnose(diagnostics, name->at, "%s: there is no type %s", subject,
                    lw_yaml_phrase(name).text);
        return suggest_type(loader, name->text, entry->value);
    }
    if (lw_expect(diagnostics, entry->value, LW_YAML_MAP, subject, "a map with a 'type'"))
        lw_diagnose(diagnostics, entry->at, "%s has no 'type'", subject);
    lw_diagnose_fix(diagnostics, "write it as {type: TYPE, ...}; 'labwire nodes' lists the types");
    return NULL;
}

// The id of the node in its namespace: the one written, unless that is taken.
static const char *claim_id(struct lw_namespace *space, const struct lw_yaml_entry *entry)
{
    struct lw_loader *loader = space->loader;
    const char *id = entry->key;
    if (entry->value->kind != LW_YAML_INVALID && (!*id || id[lw_word_length(id)]))
        lw_diagnose(loader->diagnostics, entry->at, "the id %s must be letters, digits and '_'",
                    lw_quoted(id).text);

    const struct lw_local_node *first = lw_names_find(&space->by_id, id);
    if (!first) {
        LW_PUSH(loader->arena, space->ids, id);
        return id;
    }
    lw_diagnose(loader->diagnostics, entry->at, "duplicate id %s", lw_quoted(id).text);
    lw_diagnose_note(loader->diagnostics, first->node->at, "it is first used here");
    lw_diagnose_fix(loader->diagnostics, "rename one: ids are unique in a file, loops included");
    first->node->broken = true; // a wire to it may be meant for the other
    return lw_arena_format(loader->arena, "%s#%zu", id, loader->graph->nodes.count);
}

// The error port is read last, with the other common ones.
static bool is_own_port(const struct lw_port *port)
{
    return port->kind != LW_PORT_ERROR && !port->hidden;
}

// The hint suggests no rewrite, since an FFT's 'backward: true' does not mean 'norm: backward'.
static struct lw_hint hint_for_choice(struct lw_arena *arena, const char *key, const char *choice)
{
    return (struct lw_hint){
        choice, lw_arena_format(arena, "'%s' is one of the values of '%s'", choice, key)};
}

// The type's own hints, then those for a choice written as a key, and for a wire written backwards.
static const struct lw_hint *hints_of(struct lw_arena *arena, const struct lw_node_type *type)
{
    static const char backwards[] = "a wire is written at the node that reads it, as 'in: ID'";
    LW_LIST(struct lw_hint) hints = {0};
    for (const struct lw_hint *hint = type->key_hints; hint && hint->word; hint++)
        LW_PUSH(arena, hints, *hint);
    for (const struct lw_param *param = type->params; param && param->key; param++)
        for (const char *const *choice = param->choices; choice && *choice; choice++)
            if (strlen(*choice) > 1)
                LW_PUSH(arena, hints, hint_for_choice(arena, param->key, *choice));
    if (type->gives_value) {
        LW_PUSH(arena, hints, (struct lw_hint){"out", backwards});
        LW_PUSH(arena, hints, (struct lw_hint){"output", backwards});
    }
    LW_PUSH(arena, hints, (struct lw_hint){0});
    return hints.items;
}

static const struct lw_key_rules *keys_of(struct lw_loader *loader, const struct lw_node_type *type)
{
    struct lw_key_rules *rules = lw_names_find(&loader->keys_by_type, type->name);
    if (rules)
        return rules;
    struct lw_arena *arena = loader->arena;
    rules = LW_NEW(arena, struct lw_key_rules);
    lw_names_add(&loader->keys_by_type, arena, type->name, rules);

    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (is_own_port(port))
            lw_allow_key(arena, rules, port->key, !port->optional);
    for (const struct lw_param *param = type->params; param && param->key; param++)
        lw_allow_key(arena, rules, param->key, param->required);
    if (type->nested)
        lw_allow_key(arena, rules, type->nested->key, type->nested->kind == LW_NESTED_NODES);
    for (const struct lw_port *const *port = lw_common_ports; *port; port++) {
        const struct lw_port *own = lw_type_port(type, (*port)->key);
        lw_allow_key(arena, rules, (*port)->key, own && !own->optional);
    }
    lw_allow_key(arena, rules, "doc", false);
    lw_allow_key(arena, rules, "type", false);
    rules->hints = hints_of(arena, type);
    return rules;
}

static bool report_missing(struct lw_loader *loader, const struct draft *draft, const char *key,
                           const char *help)
{
    return lw_report_missing(loader->diagnostics, draft->node->at, draft->subject, key, help);
}

static bool read_wire_map(struct lw_namespace *space, struct lw_pending_wire wire)
{
    struct lw_loader *loader = space->loader;
    const struct lw_yaml *map = wire.from;
    if (!lw_expect(loader->diagnostics, map, LW_YAML_MAP, wire.subject,
                   "a map of names to nodes, such as {a: left, b: right}"))
        return false;
    LW_EACH (entry, map->entries) {
        wire.entry = entry;
        wire.from = entry->value;
        LW_PUSH(loader->arena, space->wires, wire);
    }
    return true;
}

static bool is_empty(const struct lw_yaml *value)
{
    return value->kind == LW_YAML_MAP ? value->entries.count == 0 : lw_yaml_count(value) == 0;
}

static bool read_port(struct lw_loader *loader, const struct draft *draft,
                      const struct lw_port *port)
{
    const struct lw_yaml *value = lw_key_value(&draft->keys, port->key);
    if (value)
        value = lw_substitute(&loader->scope, value);
    bool takes_list = port->kind == LW_PORT_ERROR || port->arity == LW_WIRE_LIST;
    bool takes_map = port->arity == LW_WIRE_MAP;
    if (!value || ((takes_list || takes_map) && is_empty(value)))
        return port->optional || report_missing(loader, draft, port->key, port->help);

    struct lw_pending_wire wire = {draft->local, port, value,
                                   .subject = subject_of(loader, draft, port->key)};
    if (takes_map)
        return read_wire_map(draft->space, wire);
    for (size_t i = 0; i < (takes_list ? lw_yaml_count(value) : 1); i++) {
        wire.from = takes_list ? lw_yaml_item(value, i) : value;
        LW_PUSH(loader->arena, draft->space->wires, wire);
    }
    return true;
}

static bool read_common_port(struct lw_loader *loader, const struct draft *draft, const char *key)
{
    const struct lw_port *port = lw_type_port(draft->node->type, key);
    if (port)
        return read_port(loader, draft, port);
    const struct lw_yaml *value = lw_yaml_find(draft->map, key);
    if (!value)
        return true;
    lw_diagnose(loader->diagnostics, value->at,
                "%s takes no '%s': what is acquired is always released, so neither has a "
                "condition",
                draft->subject, key);
    lw_diagnose_fix(loader->diagnostics, "put '%s' on the nodes that use the resource", key);
    return false;
}

static bool read_param(struct lw_loader *loader, const struct draft *draft,
                       const struct lw_param *param)
{
    struct lw_node *node = draft->node;
    const struct lw_yaml *value = lw_key_value(&draft->keys, param->key);
    if (!value)
        return !param->required || report_missing(loader, draft, param->key, param->help);
    if (!lw_yaml_find(draft->map, param->key))
        return false; // the key was misspelt, and its value may be meant for another
    node->param_at[param - node->type->params] = value->at;
    const char *typed = value->text;
    value = param->kind == LW_PARAM_TEMPLATE ? lw_substitute_template(&loader->scope, value)
                                             : lw_substitute(&loader->scope, value);
    bool sound = lw_param_set(param, value, node->config, subject_of(loader, draft, param->key),
                              loader->diagnostics);
    if (!sound && *typed && lw_control_value(&loader->scope.controls, typed))
        lw_diagnose_fix(loader->diagnostics, "write $%s for the control's value", typed);
    return sound;
}

static bool read_doc(struct lw_loader *loader, const struct draft *draft)
{
    const struct lw_yaml *value = lw_key_value(&draft->keys, "doc");
    if (value)
        draft->node->doc =
            lw_substitute_text(&loader->scope, value, subject_of(loader, draft, "doc"));
    return !value || draft->node->doc;
}

static bool read_keys(struct lw_loader *loader, struct draft *draft)
{
    const struct lw_node_type *type = draft->node->type;
    draft->keys =
        lw_match_keys(loader->diagnostics, draft->subject, draft->map, keys_of(loader, type));
    bool sound = draft->keys.sound;
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (is_own_port(port))
            sound &= read_port(loader, draft, port);
    for (const struct lw_port *const *port = lw_common_ports; *port; port++)
        sound &= read_common_port(loader, draft, (*port)->key);
    for (const struct lw_param *param = type->params; param && param->key; param++)
        sound &= read_param(loader, draft, param);
    return read_doc(loader, draft) && sound;
}

static void warn_of_no_caller(struct lw_loader *loader, const struct draft *draft)
{
    lw_diagnose_warning(loader->diagnostics, draft->node->at,
                        "%s has no caller here, so dtypes and shapes from it on are unknown",
                        draft->subject);
    lw_diagnose_fix(loader->diagnostics, "to check those too, check a graph that calls this file");
}

// Registers a connector: a subgraph's Input or Output. False unless it stands where it can be
// wired.
static bool add_connector(struct lw_loader *loader, const struct draft *draft)
{
    struct lw_namespace *space = draft->space;
    const struct lw_node *node = draft->node;
    lw_vocabulary *connectors =
        node->type->role == LW_ROLE_INPUT ? &space->inputs : &space->outputs;
    LW_PUSH(loader->arena, *connectors, draft->local->id);
    const struct lw_node *top = space->call ? space->call->loop : NULL;
    if (!space->call && !loader->may_be_subgraph) {
        lw_diagnose(loader->diagnostics, node->at,
                    "%s is a connector of a subgraph, and no Subgraph calls this file",
                    draft->subject);
        lw_diagnose_fix(loader->diagnostics,
                        "name this file in a Subgraph node of another graph, and run that; for a "
                        "program to push to them, give each Input its 'dtype' and whole 'shape'");
    } else if (node->loop != top) {
        lw_diagnose(loader->diagnostics, node->at,
                    "%s stands in a loop, but a subgraph's connectors stand outside its loops",
                    draft->subject);
        lw_diagnose_note(loader->diagnostics, node->loop->at, "the loop starts here");
        lw_diagnose_fix(loader->diagnostics, "move '%s' out of the loop; its wires may cross",
                        draft->local->id);
    } else if (!space->call && connectors == &space->inputs && connectors->count == 1) {
        warn_of_no_caller(loader, draft);
    }
    return space->call && node->loop == top;
}

static bool read_loop(struct lw_loader *loader, const struct draft *draft)
{
    const struct lw_nested_map *nested = draft->node->type->nested;
    const struct lw_yaml *nodes = lw_key_value(&draft->keys, nested->key);
    bool sound = nodes ? lw_expect(loader->diagnostics, nodes, LW_YAML_MAP,
                                   subject_of(loader, draft, nested->key), "a map of ids to nodes")
                       : report_missing(loader, draft, nested->key, nested->help);
    draft->node->broken |= !sound;
    return !nodes || lw_read_nodes(draft->space, nodes, draft->node);
}

static bool read_call(struct lw_loader *loader, const struct draft *draft)
{
    struct lw_node *node = draft->node;
    const char *key = node->type->nested->key;
    const struct lw_yaml *controls = lw_key_value(&draft->keys, key);
    if (controls) {
        controls = lw_substitute(&loader->scope, controls);
        node->broken |= !lw_expect(loader->diagnostics, controls, LW_YAML_MAP,
                                   subject_of(loader, draft, key), "a map of names to values");
        node->settings = controls;
    }
    const struct lw_param *param = lw_type_param(node->type, "file");
    const struct lw_text *file = (const void *)((char *)node->config + param->offset);
    return !file->text || !*file->text ||
           lw_call_subgraph(draft->space, draft->local, file, controls);
}

static bool read_typed_node(struct lw_namespace *space, struct lw_local_node *local,
                            const struct lw_yaml_entry *entry)
{
    struct lw_loader *loader = space->loader;
    const struct lw_node_type *type = local->node->type;
    struct draft draft = {space, local, local->node, .map = entry->value};
    draft.subject = lw_arena_format(loader->arena, "%s %s", type->name, lw_quoted(entry->key).text);
    if (type->role == LW_ROLE_INPUT || type->role == LW_ROLE_OUTPUT)
        draft.node->broken |= !add_connector(loader, &draft);
    draft.node->broken |= !read_keys(loader, &draft);
    if (!lw_yaml_fits(loader->scope.size))
        return false;
    if (type->role == LW_ROLE_LOOP)
        return read_loop(loader, &draft);
    return type->role != LW_ROLE_SUBGRAPH || read_call(loader, &draft);
}

static bool has_room(const struct lw_namespace *space, struct lw_position at)
{
    struct lw_loader *loader = space->loader;
    if (loader->graph->nodes.count == LW_MAX_NODES) {
        lw_diagnose(loader->diagnostics, at, "the graph is over the limit of %d nodes",
                    LW_MAX_NODES);
        return false;
    }
    if (loader->depth > LW_MAX_NESTING) {
        lw_diagnose(loader->diagnostics, at,
                    "loops and subgraphs are nested deeper than the limit of %d", LW_MAX_NESTING);
        return false;
    }
    struct lw_yaml_size prefix = {.bytes = space->call ? strlen(space->call->id) : 0};
    return lw_yaml_grow(&loader->scope.size, prefix, at, loader->diagnostics);
}

static struct lw_local_node *add_local(struct lw_namespace *space,
                                       const struct lw_yaml_entry *entry)
{
    struct lw_loader *loader = space->loader;
    size_t errors_before = loader->diagnostics->errors;
    struct lw_local_node *local = LW_NEW(loader->arena, struct lw_local_node);
    local->id = claim_id(space, entry);
    const char *id = space->call
                         ? lw_arena_format(loader->arena, "%s.%s", space->call->id, local->id)
                         : local->id;
    const struct lw_node_type *type = read_type(loader, entry);
    if (type && type->external_form && !space->call && !loader->needs_caller)
        type = type->external_form;
    local->node = lw_graph_add(loader->graph, id, type, entry->at);
    local->node->broken |= loader->diagnostics->errors > errors_before;
    lw_names_add(&space->by_id, loader->arena, local->id, local);
    LW_PUSH(loader->arena, space->locals, local);
    return local;
}

static bool read_node(struct lw_namespace *space, const struct lw_yaml_entry *entry,
                      struct lw_node *loop)
{
    struct lw_local_node *local = add_local(space, entry);
    local->node->loop = loop;
    if (local->node->type)
        return read_typed_node(space, local, entry);

    // Whatever a node of no known type holds is read too, since wires may lead to it.
    const struct lw_yaml *nodes = lw_yaml_find(entry->value, "nodes");
    return !nodes || lw_read_nodes(space, nodes, local->node);
}

bool lw_read_nodes(struct lw_namespace *space, const struct lw_yaml *map, struct lw_node *loop)
{
    struct lw_loader *loader = space->loader;
    bool after_empty = false; // keys that are not indented follow their id, which was reported
    LW_EACH (entry, map->entries) {
        after_empty = entry->value->kind == LW_YAML_INVALID ||
                      (after_empty && !lw_yaml_find(entry->value, "type"));
        if (after_empty && entry->value->kind != LW_YAML_INVALID)
            continue;
        if (!has_room(space, entry->at))
            return false;
        loader->depth++;
        bool fits = read_node(space, entry, loop);
        loader->depth--;
        if (!fits)
            return false;
    }
    return lw_yaml_fits(loader->scope.size);
}
