// A call of a subgraph: finds its file and reads it into a namespace of its own.
#include <errno.h>
#include <string.h>

#include "graph/file.h"
#include "graph/loader.h"
#include "os/installation.h"
#include "os/path.h"

// A file is parsed once, however often it is called.
struct parsed {
    const struct lw_yaml *root; // NULL if it has an error that leaves nothing to check
    struct lw_yaml_size size;
    void *source; // for diagnostics to quote, by whatever path they name it
};

static bool may_be_installed(const char *file)
{
    return strncmp(file, "lib/", strlen("lib/")) == 0;
}

// The user's own file comes first, even if it cannot be read.
static const char *locate(const struct lw_namespace *caller, const char *file)
{
    struct lw_arena *arena = caller->loader->arena;
    const char *beside = lw_graph_file_beside(arena, caller->path, file);
    struct lw_stat status;
    struct lw_found_path installed;
    if (may_be_installed(file) && !lw_link_stat(beside, &status) && errno == ENOENT &&
        lw_find_graph(file, &installed))
        return lw_arena_format(arena, "%s", installed.text);
    return beside;
}

static void report_unreadable(const struct lw_namespace *space, const struct lw_local_node *call,
                              const struct lw_text *file)
{
    struct lw_error error;
    lw_error_set_errno(&error, errno, "%s %s cannot read '%s'", call->node->type->name,
                       lw_quoted(call->id).text, space->path);
    lw_diagnose_as(space->loader->diagnostics, LW_SEVERITY_ERROR, error.code, file->at,
                   error.message);
    if (error.code != LW_CODE_FILE_NOT_FOUND || lw_path_is_absolute(file->text))
        return;
    struct lw_found_path installed;
    if (may_be_installed(file->text) && lw_find_graph("lib", &installed))
        lw_diagnose_fix(space->loader->diagnostics,
                        "give its path from the folder of '%s', or name one of those in '%s'",
                        space->caller->path, installed.text);
    else
        lw_diagnose_fix(space->loader->diagnostics, "give its path from the folder of '%s'",
                        space->caller->path);
}

// "a.yaml -> b.yaml -> a.yaml".
static const char *chain_of(const struct lw_namespace *first, const struct lw_namespace *last)
{
    if (last == first)
        return first->path;
    return lw_arena_format(last->loader->arena, "%s -> %s", chain_of(first, last->caller),
                           last->path);
}

// The enclosing namespace that is already reading the same file, or NULL.
static const struct lw_namespace *earlier_reading(const struct lw_namespace *space)
{
    const struct lw_namespace *outer = space->caller;
    while (outer && !(outer->identity && strcmp(outer->identity, space->identity) == 0))
        outer = outer->caller;
    return outer;
}

static void put_in_call(struct lw_diagnostics *diagnostics, size_t first,
                        const struct lw_call *call)
{
    for (size_t i = first; i < diagnostics->list.count; i++) {
        diagnostics->list.items[i].at.call = call;
        LW_EACH (note, diagnostics->list.items[i].notes)
            note->at.call = call;
    }
}

// NULL, with errno, if the file cannot be read.
static const struct parsed *parse_once(const struct lw_namespace *space, const struct lw_call *call)
{
    struct lw_loader *loader = space->loader;
    struct parsed *parsed = lw_names_find(&loader->subgraphs, space->identity);
    size_t length = 0;
    const char *text = parsed ? NULL : lw_graph_file_read(loader->arena, space->path, &length);
    if (!text)
        return parsed;

    parsed = LW_NEW(loader->arena, struct parsed);
    size_t reported = loader->diagnostics->list.count;
    parsed->root =
        lw_graph_file_parse(space->path, text, length, &parsed->size, loader->diagnostics);
    parsed->source = lw_names_find(&loader->diagnostics->sources, space->path);
    put_in_call(loader->diagnostics, reported, call);
    lw_names_add(&loader->subgraphs, loader->arena, space->identity, parsed);
    LW_PUSH(loader->arena, loader->graph->subgraph_files, space->path);
    return parsed;
}

static struct lw_position moved(struct lw_position at, struct lw_position to)
{
    return (struct lw_position){to.file, at.line, at.column, to.call, at.width};
}

// A copy of the tree whose positions have the file and the call of `to`.
static const struct lw_yaml *copy_into(struct lw_arena *arena, const struct lw_yaml *value,
                                       struct lw_position to)
{
    struct lw_yaml *copy = lw_arena_copy(arena, value, sizeof *value);
    copy->at = moved(value->at, to);
    copy->items.items = LW_NEW_ARRAY(arena, const struct lw_yaml *, value->items.count);
    for (size_t i = 0; i < value->items.count; i++)
        copy->items.items[i] = copy_into(arena, value->items.items[i], to);
    copy->entries.items = LW_NEW_ARRAY(arena, struct lw_yaml_entry, value->entries.count);
    for (size_t i = 0; i < value->entries.count; i++) {
        const struct lw_yaml_entry *entry = &value->entries.items[i];
        copy->entries.items[i] = (struct lw_yaml_entry){entry->key, moved(entry->at, to),
                                                        copy_into(arena, entry->value, to)};
    }
    return copy;
}

// The file's top map, as this call sees it. NULL after an error.
static const struct lw_yaml *open_namespace(struct lw_namespace *space,
                                            const struct lw_local_node *local,
                                            const struct lw_text *file)
{
    struct lw_loader *loader = space->loader;
    space->identity = lw_graph_file_identity(loader->arena, space->path);
    const struct lw_namespace *earlier = space->identity ? earlier_reading(space) : NULL;
    if (earlier) {
        lw_diagnose(loader->diagnostics, file->at, "a subgraph calls itself: %s",
                    chain_of(earlier, space));
        lw_diagnose_fix(loader->diagnostics, "repeat with a Loop, or call another file");
        return NULL;
    }
    struct lw_call *call = LW_NEW(loader->arena, struct lw_call);
    *call = (struct lw_call){space->call->id, space->call->at};
    const struct parsed *parsed = space->identity ? parse_once(space, call) : NULL;
    if (!parsed) {
        report_unreadable(space, local, file);
        return NULL;
    }
    if (parsed->source)
        lw_names_add(&loader->diagnostics->sources, loader->arena, space->path, parsed->source);
    if (!parsed->root ||
        !lw_yaml_grow(&loader->scope.size, parsed->size, call->at, loader->diagnostics))
        return NULL;
    return copy_into(loader->arena, parsed->root, (struct lw_position){space->path, .call = call});
}

static bool is_whole_shape(const struct lw_yaml *shape)
{
    bool is_whole = shape != NULL;
    for (size_t axis = 0; is_whole && axis < lw_yaml_count(shape); axis++)
        is_whole = *lw_yaml_item(shape, axis)->text != '-';
    return is_whole;
}

bool lw_needs_caller(const struct lw_registry *registry, const struct lw_yaml *map)
{
    LW_EACH (entry, map->entries) {
        const struct lw_yaml *name = lw_yaml_find(entry->value, "type");
        const struct lw_node_type *type = name ? lw_registry_find(registry, name->text) : NULL;
        if (type && type->role == LW_ROLE_INPUT &&
            !(lw_yaml_find(entry->value, "dtype") &&
              is_whole_shape(lw_yaml_find(entry->value, "shape"))))
            return true;
        const struct lw_yaml *nodes = lw_yaml_find(entry->value, "nodes");
        if (nodes && lw_needs_caller(registry, nodes))
            return true;
    }
    return false;
}

bool lw_call_subgraph(struct lw_namespace *caller, struct lw_local_node *call,
                      const struct lw_text *file, const struct lw_yaml *controls)
{
    struct lw_loader *loader = caller->loader;
    struct lw_namespace *space = LW_NEW(loader->arena, struct lw_namespace);
    *space = (struct lw_namespace){loader, locate(caller, file->text), .caller = caller,
                                   .call = call->node};
    const struct lw_yaml *root = open_namespace(space, call, file);
    struct lw_keys keys =
        root ? lw_graph_file_keys(root, loader->diagnostics) : (struct lw_keys){0};
    const struct lw_yaml *nodes = lw_graph_file_nodes(&keys, loader->diagnostics);
    if (!nodes) {
        call->node->broken = true;
        return lw_yaml_fits(loader->scope.size);
    }
    struct lw_controls outer = loader->scope.controls;
    loader->scope.controls = lw_controls_of_call(lw_graph_file_controls(&keys, loader->arena),
                                                 controls, space->path, loader->diagnostics);
    call->called = space;
    bool fits = lw_read_nodes(space, nodes, call->node->loop);
    loader->scope.controls = outer;
    return fits;
}
