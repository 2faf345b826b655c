#include "os/installation.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/path.h"

// Sets the path, and says whether there is such a file.
LW_PRINTF(2) static bool exists_at(struct lw_found_path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    return (size_t)length < sizeof path->text && lw_path_exists(path->text);
}

// The real path of the shared library that holds this code. False in a program that links the code
// itself, as a test does.
static bool find_own_library(struct lw_found_path *file)
{
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(LW_GRAPHS_FROM_LIBRARY, &symbol, (void **)&object, RTLD_DL_LINKMAP) ||
        !*object->l_name)
        return false;

    // The name may be relative to a folder that the process has since left.
    struct lw_found_path origin;
    struct lw_found_path named;
    return dlinfo(object, RTLD_DI_ORIGIN, origin.text) == 0 &&
           exists_at(&named, "%s/%s", origin.text, lw_path_name(object->l_name)) &&
           realpath(named.text, file->text);
}

static void go_up(struct lw_found_path *path)
{
    char *slash = strrchr(path->text, '/');
    if (slash)
        *slash = '\0';
}

static bool exists_from(struct lw_found_path folder, const char *route, const char *file,
                        struct lw_found_path *path)
{
    if (lw_path_is_absolute(route))
        return exists_at(path, "%s/%s", route, file);
    for (; strncmp(route, "../", strlen("../")) == 0; route += strlen("../"))
        go_up(&folder);
    return exists_at(path, "%s/%s/%s", folder.text, route, file);
}

// Looks in two folders, each given by its path from the library's own.
static bool find(const char *in_build_tree, const char *installed, const char *file,
                 struct lw_found_path *path)
{
    struct lw_found_path own;
    if (!find_own_library(&own)) {
        snprintf(path->text, sizeof path->text, "%s", file);
        return false;
    }
    go_up(&own);
    return exists_from(own, in_build_tree, file, path) || exists_from(own, installed, file, path);
}

static bool find_by_environment(const char *file, struct lw_found_path *path)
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

bool lw_find_module(const char *name, const char *built_in, struct lw_found_path *path)
{
    char file[NAME_MAX + 1];
    snprintf(file, sizeof file, "labwire-%s.so", name);
    return find_by_environment(file, path) || find(built_in, "labwire", file, path);
}

bool lw_find_graph(const char *file, struct lw_found_path *path)
{
    return find("graphs", LW_GRAPHS_FROM_LIBRARY, file, path);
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
