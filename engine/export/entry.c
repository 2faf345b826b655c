#include "export/inlining.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "check/relations.h"
#include "export/values.h"
#include "graph/file.h"
#include "os/path.h"

struct entry {
    struct lw_arena *arena;
    const struct lw_inlined *inlined; // by node index
    const struct lw_node *node;
    lw_pair_list pairs;
};

struct lw_pair lw_text_pair(struct lw_arena *arena, const char *key, const char *text)
{
    text = lw_escape_dollars(arena, text);
    return (struct lw_pair){key, lw_yaml_quote(arena, text), text};
}

static void add(struct entry *entry, const char *key, const char *value)
{
    LW_PUSH(entry->arena, entry->pairs, (struct lw_pair){key, value, NULL});
}

// Adds the wires of one port, with commas. Gives how many.
static size_t list_wires(const struct entry *entry, const struct lw_node *node, const char *key,
                         struct lw_strbuf *out)
{
    size_t count = 0;
    LW_EACH (wire, node->wires) {
        const struct lw_wire *written = lw_inlined_wire(entry->inlined, wire);
        const struct lw_inlined *from = &entry->inlined[written->from->index];
        if (strcmp(wire->port->key, key) != 0 || from->form == LW_INLINE_DROPPED)
            continue;
        lw_strbuf_add(out, count++ ? ", " : "");
        if (wire->name)
            lw_strbuf_format(out, "%s: ", lw_yaml_quote(entry->arena, wire->name));
        if (from->form != LW_INLINE_JOIN) {
            const char *source = lw_wire_source(entry->arena, written, from->id);
            lw_strbuf_add(out, lw_yaml_quote(entry->arena, source));
            continue;
        }
        lw_strbuf_add(out, "[");
        list_wires(entry, written->from, key, out);
        lw_strbuf_add(out, "]");
    }
    return count;
}

static void add_port(struct entry *entry, const struct lw_port *port)
{
    const struct lw_node *node = entry->node;
    struct lw_strbuf wires = {.arena = entry->arena};
    size_t count = list_wires(entry, port->delayed ? entry->inlined[node->index].store : node,
                              port->key, &wires);
    const char *text = lw_strbuf_text(&wires);
    if (count > 0 && port->arity == LW_WIRE_MAP)
        add(entry, port->key, lw_arena_format(entry->arena, "{%s}", text));
    else if (count > 1 || *text == '[')
        add(entry, port->key, lw_arena_format(entry->arena, "[%s]", text));
    else if (count > 0)
        add(entry, port->key, text);
}

// A file that a graph names from its own folder must be found wherever the new graph is saved.
static const char *located(const struct entry *entry, const struct lw_text *text)
{
    if (!entry->node->inferred.path || !text->at.file || strchr(text->text, '\n'))
        return text->text;
    const char *path = lw_graph_file_beside(entry->arena, text->at.file, text->text);
    char whole[PATH_MAX];
    return lw_path_resolve(path, whole) ? lw_arena_format(entry->arena, "%s", whole) : text->text;
}

static void add_param(struct entry *entry, const struct lw_param *param)
{
    const struct lw_node *node = entry->node;
    const void *field = (const char *)node->config + param->offset;
    bool shows_old_id = param->kind == LW_PARAM_STRING && *(const char *const *)field == node->id &&
                        entry->inlined[node->index].id != node->id;
    if (!shows_old_id && !lw_param_is_stated(entry->arena, node, param))
        return;
    if (param->kind == LW_PARAM_TEXT)
        LW_PUSH(entry->arena, entry->pairs,
                lw_text_pair(entry->arena, param->key, located(entry, field)));
    else
        add(entry, param->key, lw_param_text(entry->arena, param, node->config));
}

static void add_own_keys(struct entry *entry, const char *device)
{
    const struct lw_node_type *type = entry->node->type;
    add(entry, "type", type->name);
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (port->kind != LW_PORT_ERROR)
            add_port(entry, port);
    for (const struct lw_param *param = type->params; param && param->key; param++) {
        if (device && type->role == LW_ROLE_INIT_DEVICE && param->kind == LW_PARAM_STRINGS)
            LW_PUSH(entry->arena, entry->pairs, lw_text_pair(entry->arena, param->key, device));
        else
            add_param(entry, param);
    }
}

static bool has_when(const struct lw_node *node)
{
    return lw_node_wired(node, LW_PORT_CONDITION) != NULL;
}

static bool may_be_shut(const struct lw_node *gate)
{
    while (gate && !has_when(gate))
        gate = lw_node_wired(gate, LW_PORT_GATE);
    return gate != NULL;
}

// A closing pass runs even behind a gate that is shut. An Input must then let nothing new in, so
// its relay gets a `when` too.
static void add_relay_keys(struct entry *entry, const struct lw_node_type *relay)
{
    const struct lw_node *node = entry->node;
    add(entry, "type", relay->name);
    add_port(entry, lw_type_port_of_kind(relay, LW_PORT_VALUE));
    const struct lw_node *gate = lw_node_wired(node, LW_PORT_GATE);
    if (lw_node_role(node) == LW_ROLE_INPUT && node->loop && !has_when(node) && may_be_shut(gate))
        add(entry, lw_when_port.key, lw_yaml_quote(entry->arena, entry->inlined[gate->index].id));
}

lw_pair_list lw_entry_pairs(const struct lw_graph *graph, const struct lw_inlining *inlining,
                            const struct lw_node *node, const char *device)
{
    struct entry entry = {graph->arena, inlining->nodes, node, {0}};
    enum lw_inline_form form = inlining->nodes[node->index].form;
    if (form == LW_INLINE_RELAY) {
        add_relay_keys(&entry, lw_registry_role(graph->registry, LW_ROLE_RELAY));
    } else if (form == LW_INLINE_GATE) {
        const struct lw_node_type *constant = lw_registry_role(graph->registry, LW_ROLE_CONSTANT);
        add(&entry, "type", constant->name);
        add(&entry, constant->params[0].key, "1");
    } else {
        add_own_keys(&entry, device);
    }
    for (const struct lw_port *const *port = lw_common_ports; *port; port++)
        add_port(&entry, *port);
    if (node->doc)
        LW_PUSH(entry.arena, entry.pairs, lw_text_pair(entry.arena, "doc", node->doc));
    return entry.pairs;
}
