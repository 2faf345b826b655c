#include "check/passes.h"
#include "check/relations.h"

static enum lw_role role_for(enum lw_port_kind kind)
{
    switch (kind) {
    case LW_PORT_DEVICE:
        return LW_ROLE_INIT_DEVICE;
    case LW_PORT_LIBRARY:
        return LW_ROLE_INIT_LIBRARY;
    case LW_PORT_BUFFER:
        return LW_ROLE_ALLOCATE;
    default:
        return LW_ROLE_NONE;
    }
}

static bool takes_array(const struct lw_wire *wire)
{
    return wire->port->kind == LW_PORT_VALUE || wire->port->kind == LW_PORT_CONDITION;
}

static bool suits(const struct lw_wire *wire)
{
    const struct lw_node_type *from = wire->from->type;
    enum lw_role role = role_for(wire->port->kind);
    return !from ||
           (takes_array(wire) ? from->gives_value : role == LW_ROLE_NONE || from->role == role);
}

// The port at which the node would take that resource, or NULL.
static const struct lw_port *port_for(const struct lw_node *node, const struct lw_node *resource)
{
    for (const struct lw_port *port = node->type->ports; port && port->key; port++)
        if (lw_node_acquires(resource) && role_for(port->kind) == resource->type->role)
            return port;
    return NULL;
}

static void report(const struct lw_checker *checker, const struct lw_node *node,
                   const struct lw_wire *wire)
{
    const struct lw_registry *registry = checker->graph->registry;
    const struct lw_node *from = wire->from;
    bool value = takes_array(wire);
    lw_diagnose(checker->diagnostics, wire->at, "%s: '%s' takes an %s, but it is wired to %s",
                lw_node_phrase(node).text, wire->port->key,
                value ? "array" : lw_registry_role(registry, role_for(wire->port->kind))->name,
                lw_node_phrase(from).text);
    lw_diagnose_note(checker->diagnostics, from->at, "'%s' is here", from->id);

    const struct lw_node *meant = value ? NULL : lw_node_wired(from, wire->port->kind);
    if (meant && !lw_node_releases(from))
        lw_diagnose_fix(checker->diagnostics, "write '%s: %s'", wire->port->key, meant->id);
    else if (lw_node_releases(node) && lw_node_acquires(from))
        lw_diagnose_fix(checker->diagnostics, "a %s gives back '%s'",
                        lw_registry_role(registry, lw_release_role(from->type->role))->name,
                        from->id);
    else if (port_for(node, from))
        lw_diagnose_fix(checker->diagnostics, "write '%s: %s'", port_for(node, from)->key,
                        from->id);
    else if (value && lw_node_role(from) == LW_ROLE_LOOP)
        lw_diagnose_fix(checker->diagnostics, "name the node inside the loop that gives the array");
    else
        lw_diagnose_fix(checker->diagnostics, "to run after it, write 'error: %s'", from->id);
}

void lw_check_wires(const struct lw_checker *checker)
{
    LW_EACH (item, checker->graph->nodes) {
        struct lw_node *node = *item;
        size_t kept = 0;
        LW_EACH (wire, node->wires) {
            if (suits(wire)) {
                node->wires.items[kept++] = *wire;
            } else {
                report(checker, node, wire);
                LW_PUSH(checker->graph->arena, node->cut_wires,
                        (struct lw_cut_wire){.wire = *wire});
                node->broken = true;
            }
        }
        node->wires.count = kept;
    }
}
