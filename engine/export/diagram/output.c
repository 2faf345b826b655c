#include "export/diagram/output.h"

#include <errno.h>
#include <string.h>

#include "check/relations.h"
#include "export/values.h"
#include "os/path.h"
#include "os/thread.h"

const char *lw_diagram_format(const char *path, struct lw_error *error)
{
    static const char *const formats[] = {"svg", "png", "pdf", "dot"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < LW_COUNT(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    lw_error_set(
        error, LW_CODE_BAD_ARGUMENT,
        "cannot tell a diagram's format from '%s'; end the name in .svg, .png, .pdf or .dot", path);
    return NULL;
}

static bool is_file(const struct lw_stat *file, const char *path)
{
    struct lw_stat other;
    return path && lw_path_stat(path, &other) && lw_is_same_file(&other, file);
}

// A broken node has not said which file it uses, so any of its texts may be the path.
static bool names_file(struct lw_arena *arena, const struct lw_node *node,
                       const struct lw_stat *file)
{
    bool names = is_file(file, node->inferred.path);
    for (size_t i = 0; node->type && !node->inferred.path && i < lw_type_param_count(node->type);
         i++) {
        const struct lw_param *param = &node->type->params[i];
        if (param->kind == LW_PARAM_STRING || param->kind == LW_PARAM_TEMPLATE)
            names |= is_file(file, lw_param_caption(arena, param, node->config));
    }
    return names;
}

// What else the file is, or NULL.
static const char *other_use(const struct lw_stat *file, const struct lw_graph *graph,
                             const char *graph_path, const char *report)
{
    if (is_file(file, graph_path))
        return "the graph";
    if (is_file(file, report))
        return "the report";
    LW_EACH (path, graph->subgraph_files)
        if (is_file(file, *path))
            return "a subgraph";
    LW_EACH (node, graph->nodes)
        if (names_file(graph->arena, *node, file))
            return lw_arena_format(graph->arena, "the file of %s", lw_node_phrase(*node).text);
    return NULL;
}

bool lw_diagram_check_path(const char *path, const struct lw_graph *graph, const char *graph_path,
                           const char *report, struct lw_error *error)
{
    struct lw_stat file;
    const char *use =
        lw_path_stat(path, &file) ? other_use(&file, graph, graph_path, report) : NULL;
    return !use || lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "'%s' is %s; give the diagram a file of its own", path, use);
}

// False with errno.
static bool write_and_close(FILE *file, struct lw_picture picture)
{
    bool written = file && fwrite(picture.bytes, 1, picture.size, file) == picture.size;
    return file && fclose(file) == 0 && written;
}

// False with errno. `old` is the file that is there, or NULL.
static bool replace(struct lw_arena *arena, const char *path, const struct lw_stat *old,
                    struct lw_picture picture)
{
    const char *draft = lw_arena_format(arena, "%s.%ld.partial", path, lw_thread_number());
    FILE *file = lw_fopen(draft, "wx");
    if (!file)
        return false;
    if (old)
        lw_fd_copy_permissions(fileno(file), old);
    if (write_and_close(file, picture) && lw_path_rename(draft, path))
        return true;
    int cause = errno;
    lw_path_remove(draft);
    errno = cause;
    return false;
}

bool lw_diagram_save(struct lw_arena *arena, const char *path, struct lw_picture picture,
                     struct lw_error *error)
{
    struct lw_stat old;
    char target[PATH_MAX]; // a link stays a link
    bool saved = false;
    if (!lw_path_stat(path, &old))
        saved = replace(arena, path, NULL, picture);
    else if (old.kind != LW_FILE_REGULAR)
        saved = write_and_close(lw_fopen(path, "w"), picture);
    else if (lw_path_resolve(path, target) && lw_path_is_writable(target))
        saved = replace(arena, target, &old, picture);
    return saved || lw_fail_errno(error, errno, "cannot write the diagram '%s'", path);
}
