// Finds Labwire's own files, in a build tree or in an installed one wherever it has been moved, and
// loads shared libraries.
#pragma once

#include <stdbool.h>

#include "os/libc.h"

struct lw_found_path {
    char text[PATH_MAX];
};

// Finds the module of this name, first on LABWIRE_MODULE_PATH. `built_in` is its folder within a
// build tree. If it is missing, `path` is where it would be installed.
bool lw_find_module(const char *name, const char *built_in, struct lw_found_path *path);

// As lw_find_module, for a file whose path within graphs/ is given.
bool lw_find_graph(const char *file, struct lw_found_path *path);

// Whether the system would find this shared library. It does not load it, since that can take a
// tenth of a second.
bool lw_library_exists(const char *file);

// Loads a shared library for good, and keeps its symbols from those of others. If that fails it
// gives NULL, and `reason` lasts until this thread loads another.
void *lw_library_open(const char *path, const char **reason);

// NULL if the library exports no such name.
void *lw_library_symbol(void *library, const char *name);
