#include "node/type.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const struct lw_port lw_error_port = {
    .key = "error",
    .kind = LW_PORT_ERROR,
    .optional = true,
    .help = "Run after these nodes, and only if they hold no error.",
};

const struct lw_port lw_when_port = {
    .key = "when",
    .kind = LW_PORT_CONDITION,
    .optional = true,
    .help = "Run only while this single value is true.",
};

const struct lw_port lw_gate_port = {
    .key = "gate",
    .kind = LW_PORT_GATE,
    .arity = LW_WIRE_LIST,
    .optional = true,
    .help = "Run only if these nodes ran, as those of a subgraph wait for its call.",
};

const struct lw_port *const lw_common_ports[] = {&lw_when_port, &lw_gate_port, &lw_error_port,
                                                 NULL};

const char *const lw_library_kind_names[] = {
    [LW_LIBRARY_FFT] = "fft", [LW_LIBRARY_BLAS] = "blas", NULL};

const struct lw_node_type *lw_registry_find(const struct lw_registry *registry, const char *name)
{
    const struct lw_node_type *const *type = registry->types;
    while (*type && strcasecmp((*type)->name, name) != 0)
        type++;
    return *type;
}

const struct lw_node_type *lw_registry_role(const struct lw_registry *registry, enum lw_role role)
{
    const struct lw_node_type *const *type = registry->types;
    while (*type && (*type)->role != role)
        type++;
    return *type;
}

const struct lw_port *lw_type_port(const struct lw_node_type *type, const char *key)
{
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (strcmp(port->key, key) == 0)
            return port;
    bool holds_resource = type->role >= LW_ROLE_INIT_DEVICE && type->role <= LW_ROLE_RELEASE_DEVICE;
    for (const struct lw_port *const *port = lw_common_ports; *port; port++)
        if (strcmp((*port)->key, key) == 0 && (*port == &lw_error_port || !holds_resource))
            return *port;
    return NULL;
}

const struct lw_port *lw_type_port_of_kind(const struct lw_node_type *type, enum lw_port_kind kind)
{
    for (const struct lw_port *port = type->ports; port && port->key; port++)
        if (port->kind == kind)
            return port;
    return NULL;
}

const struct lw_param *lw_type_param(const struct lw_node_type *type, const char *key)
{
    for (const struct lw_param *param = type->params; param && param->key; param++)
        if (strcmp(param->key, key) == 0)
            return param;
    return NULL;
}

size_t lw_type_param_count(const struct lw_node_type *type)
{
    size_t count = 0;
    while (type->params && type->params[count].key)
        count++;
    return count;
}

size_t lw_type_result_count(const struct lw_node_type *type)
{
    size_t count = 1;
    while (type->results && type->results[count].name)
        count++;
    return count;
}

size_t lw_type_result(const struct lw_node_type *type, const char *name)
{
    for (size_t i = 0; type->results && type->results[i].name; i++)
        if (strcmp(type->results[i].name, name) == 0)
            return i;
    return lw_type_result_count(type);
}

struct lw_strings lw_strings_matching(struct lw_strings sorted,
                                      int (*compare)(const char *, const char *, size_t),
                                      const char *text, size_t length)
{
    size_t below[2] = {0}; // how many are less than it, and how many are no greater
    for (int order = 0; order < 2; order++)
        for (size_t high = sorted.count; below[order] < high;) {
            size_t middle = below[order] + (high - below[order]) / 2;
            if (compare(sorted.items[middle], text, length) < order)
                below[order] = middle + 1;
            else
                high = middle;
        }
    return (struct lw_strings){sorted.items + below[0], below[1] - below[0]};
}

bool lw_template_fill(const struct lw_template *template, int64_t iteration, char *text,
                      size_t size)
{
    size_t length = (size_t)snprintf(text, size, "%s", template->pieces.items[0]);
    for (size_t i = 1; i < template->pieces.count && length < size; i++)
        length += (size_t)snprintf(text + length, size - length, "%" PRId64 "%s", iteration,
                                   template->pieces.items[i]);
    return length < size;
}
