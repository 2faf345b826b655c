// The nodes that read and write files.
#pragma once

#include "node/type.h"

extern const struct lw_node_type lw_node_read;
extern const struct lw_node_type lw_node_write;
extern const struct lw_node_type lw_node_print;

// What a Read with only this path would give. It never consumes a pipe.
bool lw_describe_file(struct lw_arena *arena, const char *path, struct lw_array *array,
                      struct lw_error *error);
