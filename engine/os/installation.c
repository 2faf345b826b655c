#include "os/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/path.h"

// The ways to a folder from that of the program or the shared library that holds this code.
struct ways {
    const char *in_build_tree, *from_program, *from_library;
};

// Sets the path, and says whether there is such a file.
LW_PRINTF(2) static bool exists_at(struct lw_path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    return (size_t)length < sizeof path->text && lw_path_exists(path->text);
}

static bool find_own_file(struct lw_path *file, bool *is_library)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(LW_GRAPHS_FROM_PROGRAM, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        return false;
    *is_library = *object->l_name != '\0';
    if (!*is_library)
        return realpath("/proc/self/exe", file->text);

    // The name may be relative to a folder that the process has since left.
    struct lw_path origin;
    struct lw_path named;
    return dlinfo(object, RTLD_DI_ORIGIN, origin.text) == 0 &&
           exists_at(&named, "%s/%s", origin.text, lw_path_name(object->l_name)) &&
           realpath(named.text, file->text);
}

static void go_up(struct lw_path *path)
{
    char *slash = strrchr(path->text, '/');
    if (slash)
        *slash = '\0';
}

static bool exists_from(struct lw_path folder, const char *way, const char *file,
                        struct lw_path *path)
{
    if (lw_path_is_absolute(way))
        return exists_at(path, "%s/%s", way, file);
    for (; strncmp(way, "../", strlen("../")) == 0; way += strlen("../"))
        go_up(&folder);
    return exists_at(path, "%s/%s/%s", folder.text, way, file);
}

static bool find(const struct ways *ways, const char *file, struct lw_path *path)
{
    struct lw_path own;
    bool is_library = false;
    if (!find_own_file(&own, &is_library)) {
        snprintf(path->text, sizeof path->text, "%s", file);
        return false;
    }
    go_up(&own);
    return exists_from(own, ways->in_build_tree, file, path) ||
           exists_from(own, is_library ? ways->from_library : ways->from_program, file, path);
}

static bool find_by_environment(const char *file, struct lw_path *path)
{
    const char *folders = secure_getenv("LABWIRE_MODULE_PATH");
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        if (length > 0 && exists_at(path, "%.*s/%s", length, folders, file))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

bool lw_find_module(const char *name, const char *built_in, struct lw_path *path)
{
    char file[NAME_MAX + 1];
    snprintf(file, sizeof file, "labwire-%s.so", name);
    return find_by_environment(file, path) ||
           find(&(struct ways){built_in, LW_MODULES_FROM_PROGRAM, "labwire"}, file, path);
}

bool lw_find_graph(const char *file, struct lw_path *path)
{
    return find(&(struct ways){"graphs", LW_GRAPHS_FROM_PROGRAM, LW_GRAPHS_FROM_LIBRARY}, file,
                path);
}

// RTLD_NOLOAD searches as usual, and leaves an error only if it finds no such file.
bool lw_library_exists(const char *file)
{
    void *loaded = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    return loaded || !dlerror();
}

void *lw_library_open(const char *path, const char **reason)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    *reason = library ? NULL : dlerror();
    return library;
}

void *lw_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}
