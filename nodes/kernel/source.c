#include "nodes/kernel/kernel.h"

#include <errno.h>
#include <string.h>

#include "os/path.h"

enum {
    MOST_SOURCE_MIB = 4
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static bool names_a_file(const char *text, const char *extension)
{
    const char *dot = strrchr(text, '.');
    return dot && strcasecmp(dot, extension) == 0 && !strchr(text, '\n');
}

static const char *beside_graph(struct lw_arena *arena, const struct lw_text *name)
{
    const char *graph = name->at.file;
    if (!graph || lw_path_is_absolute(name->text))
        return name->text;
    return lw_arena_format(arena, "%.*s%s", lw_path_folder_length(graph), graph, name->text);
}

static bool load(struct lw_arena *arena, struct lw_user_source *source, struct lw_error *error)
{
    const char *path = source->file;
    struct lw_stat status;
    if (!lw_path_stat(path, &status))
        return lw_fail_errno(error, errno, "cannot read '%s'", path);
    if (status.kind != LW_FILE_REGULAR || status.size > MOST_SOURCE_MIB << 20)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "'%s' is not a file of at most %d MiB", path,
                       MOST_SOURCE_MIB);
    char *text = lw_arena_alloc(arena, (size_t)status.size + 1, 1);
    int64_t length = lw_path_read(path, (size_t)status.size, text);
    if (length < 0)
        return lw_fail_errno(error, errno, "cannot read '%s'", path);
    if (strlen(text) < (size_t)length)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "'%s' has a zero byte, as UTF-16 does; save it as UTF-8", path);
    size_t mark = strlen(byte_order_mark);
    source->text = strncmp(text, byte_order_mark, mark) == 0 ? text + mark : text;
    return true;
}

bool lw_kernel_read_source(struct lw_infer *infer, const char *key, const struct lw_text *value,
                           const char *extension, struct lw_user_source *source)
{
    if (!value->text)
        return true;
    if (!names_a_file(value->text, extension)) {
        int line = value->start.line ? value->start.line : value->at.line;
        *source = (struct lw_user_source){value->text, value->at.file ? value->at.file : key, line};
        return true;
    }
    *source = (struct lw_user_source){.file = beside_graph(infer->arena, value), .first_line = 1};
    lw_infer_file(infer, key, source->file, false);
    struct lw_error error;
    if (load(infer->arena, source, &error))
        return true;
    lw_infer_error(infer, key, "%s", error.message);
    if (error.code == LW_CODE_FILE_NOT_FOUND)
        lw_diagnose_fix(infer->diagnostics, "give its path from the folder of this graph file");
    return false;
}
