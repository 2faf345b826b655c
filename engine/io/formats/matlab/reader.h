// Reads a variable of a MAT file of version 4 to 7.
#pragma once

#include "io/formats/format.h"

bool lw_mat_open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error);
bool lw_mat_list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error);
