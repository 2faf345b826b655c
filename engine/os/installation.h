// Finds Labwire's own files, in a build tree or in an installed one wherever it has been moved.
#pragma once

#include <limits.h>

#include "base/error.h"

struct lw_path {
    char text[PATH_MAX];
};

// Sets the path, and says whether there is such a file.
LW_PRINTF(2) bool lw_path_exists(struct lw_path *path, const char *format, ...);

// If these give false, `path` is where the file would be installed.

// `built_in` is its folder within a build tree.
bool lw_find_module(const char *built_in, const char *file, struct lw_path *path);

// `file` is its path within graphs/.
bool lw_find_graph(const char *file, struct lw_path *path);

// Whether dlopen would find this shared library. It is not loaded, which can take a tenth of a
// second.
bool lw_library_exists(const char *file);
