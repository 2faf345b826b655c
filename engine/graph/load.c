#include "graph/load.h"

#include <errno.h>
#include <string.h>

#include "formula/literal.h"
#include "graph/nodes.h"

enum {
    FORMAT_VERSION = 1
};

// Reads one byte past the limit at most, so that an endless stream ends too. NULL after an error.
static const char *read_file(const char *path, size_t *length, struct lw_diagnostics *diagnostics)
{
    char *text = lw_arena_alloc(diagnostics->arena, LW_MAX_FILE_BYTES + 2, 1);
    FILE *file = fopen(path, "rbe");
    if (file)
        *length = fread(text, 1, LW_MAX_FILE_BYTES + 1, file);
    bool failed = !file || ferror(file);
    struct lw_error error = {0};
    if (failed)
        lw_error_set_errno(&error, errno, "cannot read the graph");
    if (file)
        fclose(file);
    if (failed)
        lw_diagnose_as(diagnostics, LW_SEVERITY_ERROR, error.code,
                       (struct lw_position){.file = path}, error.message);
    return failed ? NULL : text;
}

// The map at the top of the file, or NULL.
static const struct lw_yaml *read_document(const struct lw_load *load, const char *path,
                                           struct lw_scope *scope)
{
    struct lw_diagnostics *diagnostics = scope->diagnostics;
    size_t length = load->text ? strlen(load->text) : 0;
    const char *text = load->text ? load->text : read_file(path, &length, diagnostics);
    if (!text)
        return NULL;
    if (length > LW_MAX_FILE_BYTES) {
        lw_diagnose(diagnostics, (struct lw_position){.file = path},
                    "the file is over the limit of %s for a graph",
                    lw_bytes_phrase(LW_MAX_FILE_BYTES).text);
        return NULL;
    }
    const struct lw_yaml *root = lw_yaml_read(path, text, length, &scope->size, diagnostics);
    if (root && root->kind == LW_YAML_SCALAR && !*root->text) {
        lw_diagnose(diagnostics, root->at, "the file is empty");
        lw_diagnose_fix(diagnostics, "a graph has 'labwire: %d' and 'nodes'", FORMAT_VERSION);
        return NULL;
    }
    bool is_map = root && lw_expect(diagnostics, root, LW_YAML_MAP, "a graph",
                                    "a map with the keys 'labwire' and 'nodes'");
    return is_map ? root : NULL;
}

// Keys of another version may mean anything, so it comes before all other checks.
static bool is_other_version(const struct lw_yaml *version, struct lw_diagnostics *diagnostics)
{
    struct lw_scalar number;
    if (!version || version->kind == LW_YAML_INVALID ||
        (lw_parse_scalar(version->text, &number) && number.real == FORMAT_VERSION))
        return false;
    lw_diagnose(diagnostics, version->at,
                "'labwire' gives the format version as %s, and this program reads version %d",
                lw_yaml_phrase(version).text, FORMAT_VERSION);
    return true;
}

static const char *read_text(const struct lw_keys *keys, const char *key, struct lw_scope *scope)
{
    const struct lw_yaml *value = lw_key_value(keys, key);
    return value ? lw_substitute_text(scope, value, lw_quoted(key).text) : NULL;
}

static struct lw_keys read_keys(const struct lw_yaml *root, struct lw_diagnostics *diagnostics)
{
    static const char *const names[] = {"labwire", "name", "description", "controls", "nodes"};
    struct lw_keys keys = lw_match_keys(diagnostics, "a graph", root, LW_VOCABULARY(names));
    if (!lw_key_value(&keys, "labwire")) {
        lw_diagnose(diagnostics, root->at, "the graph does not state its format version");
        lw_diagnose_fix(diagnostics, "start the file with 'labwire: %d'", FORMAT_VERSION);
    }
    if (!lw_key_value(&keys, "nodes"))
        lw_diagnose(diagnostics, root->at, "the graph has no 'nodes'");
    return keys;
}

struct lw_graph *lw_graph_load(const struct lw_load *load, struct lw_diagnostics *diagnostics)
{
    struct lw_arena *arena = diagnostics->arena;
    const char *path = lw_arena_string(arena, load->path, strlen(load->path));
    struct lw_scope scope = {.diagnostics = diagnostics, .registry = load->registry};
    const struct lw_yaml *root = read_document(load, path, &scope);
    if (!root || is_other_version(lw_yaml_find(root, "labwire"), diagnostics))
        return NULL;

    struct lw_keys keys = read_keys(root, diagnostics);
    scope.controls =
        lw_controls_read(lw_key_value(&keys, "controls"), load->settings, path, diagnostics);
    struct lw_graph *graph = LW_NEW(arena, struct lw_graph);
    *graph = (struct lw_graph){.arena = arena, .registry = load->registry};
    graph->name = read_text(&keys, "name", &scope);
    graph->description = read_text(&keys, "description", &scope);

    const struct lw_yaml *nodes = lw_key_value(&keys, "nodes");
    if (!nodes || !lw_expect(diagnostics, nodes, LW_YAML_MAP, "'nodes'", "a map of ids to nodes"))
        return NULL;
    return lw_read_nodes(graph, nodes, &scope) ? graph : NULL;
}
