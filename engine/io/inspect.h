// What a file holds, and a Read that opens it, for people who have not written their graph yet.
#pragma once

#include "io/formats/format.h"

struct lw_inspection {
    const char *format;
    bool format_is_stated;
    const char *encoding; // or NULL
    const char *key;      // the Read's key that chooses a part, or NULL
    LW_LIST(struct lw_part) parts;

    const char *ambiguity;          // why the path alone is not enough, or NULL
    const struct lw_part *chosen;   // the part that the Read then names, or NULL
    LW_LIST(const char *) channels; // none if the Read need not list any
    struct lw_reader reader;        // what the Read opens
};

// Fails if no Read was found that opens the file. It never consumes a pipe. If `format` is NULL,
// the extension decides. `encoding` is Read's key, or NULL.
bool lw_inspect_file(struct lw_arena *arena, const char *path, const char *format,
                     const char *encoding, struct lw_inspection *inspection,
                     struct lw_error *error);

// What a Read with only this path would give. It never consumes a pipe.
bool lw_describe_file(struct lw_arena *arena, const char *path, struct lw_array *array,
                      struct lw_error *error);
