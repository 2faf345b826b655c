#include "io/formats/matlab/internal.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/utf8.h"

static void close_file(void *mat)
{
    Mat_Close(mat);
}

static void free_variable(void *info)
{
    Mat_VarFree(info);
}

// The library wants a path, which the copy of a pipe lacks.
static mat_t *open_file(struct lw_arena *arena, const struct lw_file *file, struct lw_error *error)
{
    mat_t *mat =
        file->start == 0 ? Mat_Open(lw_fd_path(file->descriptor).text, MAT_ACC_RDONLY) : NULL;
    if (mat)
        lw_arena_defer(arena, close_file, mat);
    else
        lw_error_set(error, LW_CODE_FILE_IO, "libmatio cannot open %s", file->name);
    return mat;
}

static void close_copy(void *copy)
{
    lw_file_close(copy);
}

// The library cannot skip a variable, so from the first that needs mending it reads from a copy.
static bool supply(struct lw_arena *arena, struct lw_mat_variable *next, struct lw_file **copy,
                   struct lw_error *error)
{
    if (next->place.has_rare_types && !*copy) {
        *copy = LW_NEW(arena, struct lw_file);
        if (!lw_file_open_temporary(*copy, error))
            return false;
        lw_arena_defer(arena, close_copy, *copy);
        next->mat = NULL;
    }
    if (*copy && !lw_mat_copy_mended(&next->place, *copy, error))
        return false;
    if (!next->mat)
        next->mat = open_file(arena, *copy ? *copy : next->place.file, error);
    return next->mat != NULL;
}

static bool is_lone_struct(const matvar_t *info)
{
    bool is_lone = info->class_type == MAT_C_STRUCT;
    for (int axis = 0; axis < info->rank; axis++)
        is_lone &= info->dims[axis] == 1;
    return is_lone;
}

// `variable` comes with the path of its parent.
static void add_variable(struct lw_arena *arena, struct lw_mat_variables *variables,
                         struct lw_mat_variable variable, const char *name)
{
    matvar_t *info = variable.info;
    variable.path =
        lw_arena_format(arena, "%s/%s", variable.path, lw_utf8_text(arena, name, strlen(name)));
    if (!is_lone_struct(info)) {
        LW_PUSH(arena, variables->all, variable);
        return;
    }
    char *const *fields = Mat_VarGetStructFieldnames(info);
    for (unsigned i = 0; fields && info->data && i < Mat_VarGetNumberOfFields(info); i++) {
        variable.info = Mat_VarGetStructFieldByIndex(info, i, 0);
        if (variable.info && fields[i])
            add_variable(arena, variables, variable, fields[i]);
    }
}

static bool holds(const char *name, const char *path)
{
    path += path[0] == '/';
    return strcspn(path, "/") == strlen(name) && strncmp(path, name, strlen(name)) == 0;
}

// MATLAB's objects have no name that the library finds, and their contents are a nameless array.
bool lw_mat_find_variables(struct lw_arena *arena, const struct lw_file *file, const char *wanted,
                           struct lw_mat_variables *variables, struct lw_error *error)
{
    struct lw_mat_variable next = {.path = ""};
    struct lw_file *copy = NULL;
    if (!lw_mat_check_header(file, &next.place, error))
        return false;
    while (next.place.end < file->size) {
        if (!lw_mat_check_next(&next.place, error) || !supply(arena, &next, &copy, error))
            return false;
        lw_crash_context_set((struct lw_crash_context){"libmatio", file->name});
        next.info = Mat_VarReadNextInfo(next.mat);
        lw_crash_context_set((struct lw_crash_context){0});
        if (!next.info)
            return lw_mat_damaged(&next, error);
        lw_arena_defer(arena, free_variable, next.info);
        const char *name = next.info->name;
        if (!name || !name[0])
            continue;
        add_variable(arena, variables, next, name);
        if (wanted && holds(name, wanted))
            break;
    }
    return true;
}

bool lw_mat_load(struct lw_mat_variable *variable, struct lw_error *error)
{
    if (variable->info->data)
        return variable->is_loaded || lw_mat_damaged(variable, error);
    if (!lw_mat_check_rest(&variable->place, error))
        return false;
    lw_crash_context_set((struct lw_crash_context){"libmatio", variable->place.file->name});
    int failure = Mat_VarReadDataAll(variable->mat, variable->info);
    lw_crash_context_set((struct lw_crash_context){0});
    if (failure == MATIO_E_OUT_OF_MEMORY)
        return lw_fail_memory(error);
    variable->is_loaded = !failure && variable->info->data;
    return variable->is_loaded || lw_mat_damaged(variable, error);
}

bool lw_mat_damaged(const struct lw_mat_variable *variable, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_FILE_IO,
                   "%s is damaged in its variable at byte %" PRId64 ": its parts do not agree",
                   variable->place.file->name, variable->place.start);
}
