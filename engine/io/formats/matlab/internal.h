// The parts of the MAT module, each under the name of its file.
#pragma once

#include <matio.h>

#include "io/file.h"

// bounds.c: libmatio allocates whatever a header claims, gives zeros for what a file lacks, and
// ignores zlib's checksum. So a variable reaches it only once each of its sizes is known to fit.

struct lw_mat_place {
    const struct lw_file *file;
    bool is_version_4, swapped;
    int64_t start, end;  // of a variable
    bool is_checked;     // the whole variable, and not just its header
    bool has_rare_types; // so the library can read only a mended copy
};

// Checks the file's header, and sets `place` to end where the first variable starts.
bool lw_mat_check_header(const struct lw_file *file, struct lw_mat_place *place,
                         struct lw_error *error);

// Moves on to the next variable. The numbers of a lone compressed array are left for later.
bool lw_mat_check_next(struct lw_mat_place *place, struct lw_error *error);

// Checks the numbers that lw_mat_check_next left.
bool lw_mat_check_rest(struct lw_mat_place *place, struct lw_error *error);

// Adds the variable to `copy`, uncompressed and with the usual types. A new copy gets the header.
bool lw_mat_copy_mended(struct lw_mat_place *place, struct lw_file *copy, struct lw_error *error);

// variables.c: the variables of a MAT file of version 4 to 7, through libmatio.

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

// The variables last as long as the arena. If a path is `wanted`, the search ends with its
// variable, and damage after that does not matter.
bool lw_mat_find_variables(struct lw_arena *arena, const struct lw_file *file, const char *wanted,
                           struct lw_mat_variables *variables, struct lw_error *error);

// Sets `info->data` of a variable that is not empty, if it has not done so yet.
bool lw_mat_load(struct lw_mat_variable *variable, struct lw_error *error);

// Reports the variable as damaged, and returns false.
bool lw_mat_damaged(const struct lw_mat_variable *variable, struct lw_error *error);
