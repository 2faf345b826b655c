// Opens what a Read names.
#pragma once

#include "io/file.h"

// Looks at `path` and takes nothing from it. The file is open unless it is `sequential`, and is
// closed with the arena. NULL on failure.
struct lw_file *lw_input_find(struct lw_arena *arena, const char *path, struct lw_error *error);

// Opens a sequential input, without waiting for its writer.
bool lw_input_connect(struct lw_file *file, const char *path, struct lw_error *error);

// Reads a connected pipe to its end, and leaves in `file` a copy that has positions.
bool lw_input_spool(struct lw_file *file, const struct lw_cancel *stop, struct lw_error *error);

// Leaves in `file`, which has positions, a copy of its text in UTF-8. `encoding` is a name of
// iconv's. A file in UTF-8, for which NULL stands too, stays as it is.
bool lw_input_decode(struct lw_file *file, const char *encoding, struct lw_error *error);
