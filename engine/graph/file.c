#include "graph/file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "formula/literal.h"
#include "os/path.h"

char *lw_graph_file_read(struct lw_arena *arena, const char *path, size_t *length)
{
    struct lw_stat status;
    bool has_size =
        lw_path_stat(path, &status) && status.kind == LW_FILE_REGULAR && status.size > 0;
    size_t room = 1 + (has_size ? MIN((size_t)status.size, LW_MAX_FILE_BYTES) : LW_MAX_FILE_BYTES);
    char *text = lw_arena_alloc(arena, room + 1, 1);
    FILE *file = lw_fopen(path, "rb");
    if (!file)
        return NULL;
    *length = fread(text, 1, room, file);
    int number = ferror(file) ? errno : 0;
    fclose(file);
    errno = number;
    return number == 0 ? text : NULL;
}

// The version is checked first, since the keys of another version may mean anything.
static bool is_other_version(const struct lw_yaml *version, struct lw_diagnostics *diagnostics)
{
    struct lw_scalar number;
    if (!version || version->kind == LW_YAML_INVALID ||
        (lw_parse_scalar(version->text, &number) && number.real == LW_FORMAT_VERSION))
        return false;
    lw_diagnose(diagnostics, version->at,
                "'labwire' gives the format version as %s, and this program reads version %d",
                lw_yaml_phrase(version).text, LW_FORMAT_VERSION);
    return true;
}

const struct lw_yaml *lw_graph_file_parse(const char *path, const char *text, size_t length,
                                          struct lw_yaml_size *size,
                                          struct lw_diagnostics *diagnostics)
{
    if (length > LW_MAX_FILE_BYTES) {
        lw_diagnose(diagnostics, (struct lw_position){.file = path},
                    "the file is over the limit of %s for a graph",
                    lw_bytes_phrase(LW_MAX_FILE_BYTES).text);
        return NULL;
    }
    // libyaml decodes the file. Messages quote its bytes, unless it has zeros, as UTF-16 does.
    static const char mark[] = "\ufeff";
    char *source = lw_arena_string(diagnostics->arena, text, length);
    if (strlen(source) == length)
        lw_names_add(&diagnostics->sources, diagnostics->arena, path,
                     source + (strncmp(source, mark, strlen(mark)) == 0 ? strlen(mark) : 0));
    const struct lw_yaml *root = lw_yaml_read(path, source, length, size, diagnostics);
    if (root && root->kind == LW_YAML_SCALAR && !*root->text) {
        lw_diagnose(diagnostics, root->at, "the file is empty");
        lw_diagnose_fix(diagnostics, "a graph has 'labwire: %d' and 'nodes'", LW_FORMAT_VERSION);
        return NULL;
    }
    bool is_map = root && lw_expect(diagnostics, root, LW_YAML_MAP, "a graph",
                                    "a map with the keys 'labwire' and 'nodes'");
    return is_map && !is_other_version(lw_yaml_find(root, "labwire"), diagnostics) ? root : NULL;
}

const struct lw_yaml *lw_graph_file_open(const char *path, const char *text,
                                         struct lw_yaml_size *size,
                                         struct lw_diagnostics *diagnostics)
{
    size_t length = text ? strlen(text) : 0;
    text = text ? text : lw_graph_file_read(diagnostics->arena, path, &length);
    if (text)
        return lw_graph_file_parse(path, text, length, size, diagnostics);
    struct lw_error error;
    lw_error_set_errno(&error, errno, "cannot read the graph");
    lw_diagnose_as(diagnostics, LW_SEVERITY_ERROR, error.code, (struct lw_position){.file = path},
                   error.message);
    return NULL;
}

struct lw_keys lw_graph_file_keys(const struct lw_yaml *root, struct lw_diagnostics *diagnostics)
{
    static const char *const names[] = {"labwire", "name", "description", "controls", "nodes"};
    static const char *const required[] = {"nodes", "labwire"};
    struct lw_key_rules rules = {*LW_VOCABULARY(names), *LW_VOCABULARY(required), NULL};
    struct lw_keys keys = lw_match_keys(diagnostics, "a graph", root, &rules);
    if (!lw_key_value(&keys, "labwire")) {
        lw_diagnose(diagnostics, root->at, "the graph does not state its format version");
        lw_diagnose_fix(diagnostics, "start the file with 'labwire: %d'", LW_FORMAT_VERSION);
    }
    if (!lw_key_value(&keys, "nodes"))
        lw_diagnose(diagnostics, root->at, "the graph has no 'nodes'");
    return keys;
}

const struct lw_yaml *lw_graph_file_controls(const struct lw_keys *keys, struct lw_arena *arena)
{
    const struct lw_yaml *controls = lw_key_value(keys, "controls");
    return controls || keys->sound ? controls
                                   : lw_yaml_new(arena, LW_YAML_INVALID, (struct lw_position){0});
}

const struct lw_yaml *lw_graph_file_nodes(const struct lw_keys *keys,
                                          struct lw_diagnostics *diagnostics)
{
    const struct lw_yaml *nodes = lw_key_value(keys, "nodes");
    bool is_map =
        nodes && lw_expect(diagnostics, nodes, LW_YAML_MAP, "'nodes'", "a map of ids to nodes");
    return is_map ? nodes : NULL;
}

const char *lw_graph_file_identity(struct lw_arena *arena, const char *path)
{
    struct lw_stat status;
    if (!lw_path_stat(path, &status))
        return NULL;
    return lw_arena_format(arena, "%" PRIu64 " %" PRIu64, status.volume, status.index);
}

const char *lw_graph_file_beside(struct lw_arena *arena, const char *neighbour, const char *path)
{
    int folder = lw_path_is_absolute(path) ? 0 : lw_path_folder_length(neighbour);
    return lw_arena_format(arena, "%.*s%s", folder, neighbour, path);
}
