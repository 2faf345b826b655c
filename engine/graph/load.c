#include "graph/load.h"

#include <string.h>

#include "graph/file.h"
#include "graph/loader.h"

// The map at the top of the file, or NULL.
static const struct lw_yaml *read_document(struct lw_namespace *space, const char *text)
{
    struct lw_loader *loader = space->loader;
    space->identity = text ? NULL : lw_graph_file_identity(loader->arena, space->path);
    return lw_graph_file_open(space->path, text, &loader->scope.size, loader->diagnostics);
}

static const char *read_text(const struct lw_keys *keys, const char *key, struct lw_scope *scope)
{
    const struct lw_yaml *value = lw_key_value(keys, key);
    return value ? lw_substitute_text(scope, value, lw_quoted(key).text) : NULL;
}

struct lw_graph *lw_graph_load(const struct lw_load *load, struct lw_diagnostics *diagnostics)
{
    struct lw_arena *arena = diagnostics->arena;
    struct lw_graph *graph = LW_NEW(arena, struct lw_graph);
    *graph = (struct lw_graph){.arena = arena, .registry = load->registry};
    struct lw_loader loader = {
        .graph = graph,
        .arena = arena,
        .diagnostics = diagnostics,
        .scope = {.diagnostics = diagnostics, .registry = load->registry},
        .may_be_subgraph = load->may_be_subgraph,
    };
    for (const struct lw_node_type *const *type = load->registry->types; *type; type++)
        LW_PUSH(arena, loader.types, (*type)->name);
    struct lw_namespace space = {&loader,
                                 .path = lw_arena_string(arena, load->path, strlen(load->path))};
    const struct lw_yaml *root = read_document(&space, load->text);
    if (!root)
        return NULL;

    struct lw_keys keys = lw_graph_file_keys(root, diagnostics);
    loader.scope.controls = lw_controls_read(lw_graph_file_controls(&keys, arena), load->settings,
                                             space.path, diagnostics);
    graph->name = read_text(&keys, "name", &loader.scope);
    graph->description = read_text(&keys, "description", &loader.scope);
    const struct lw_yaml *nodes = lw_graph_file_nodes(&keys, diagnostics);
    loader.needs_caller = nodes && lw_needs_caller(load->registry, nodes);
    return nodes && lw_read_nodes(&space, nodes, NULL) && lw_join_wires(&space) ? graph : NULL;
}
