// The variables of a MAT file of version 4 to 7, through libmatio.
#pragma once

#include <matio.h>

#include "io/formats/matlab/bounds.h"

// A variable, or a field of a lone struct.
struct lw_mat_variable {
    const char *path; // such as "/s/field"
    mat_t *mat;
    matvar_t *info;
    struct lw_mat_place place; // of the outermost variable
    bool is_loaded;
};

struct lw_mat_variables {
    LW_LIST(struct lw_mat_variable) all;
};

// They last as long as the arena. If a path is `wanted`, the search ends with its variable, and
// damage after that does not matter.
bool lw_mat_find_variables(struct lw_arena *arena, const struct lw_file *file, const char *wanted,
                           struct lw_mat_variables *variables, struct lw_error *error);

// Sets `info->data` of a variable that is not empty, if it has not done so yet.
bool lw_mat_load(struct lw_mat_variable *variable, struct lw_error *error);

// Always false.
bool lw_mat_damaged(const struct lw_mat_variable *variable, struct lw_error *error);
