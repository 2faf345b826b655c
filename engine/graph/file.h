// One graph file: its bytes, its format version and its top-level keys.
#pragma once

#include "graph/vocabulary.h"

enum {
    LW_FORMAT_VERSION = 1
};

// Reads one byte past the limit at most, so that an endless stream ends too. NULL sets errno.
char *lw_graph_file_read(struct lw_arena *arena, const char *path, size_t *length);

// The map at the top of the file, which keeps no pointer into `text`. NULL after an error that
// leaves nothing to check.
const struct lw_yaml *lw_graph_file_parse(const char *path, const char *text, size_t length,
                                          struct lw_yaml_size *size,
                                          struct lw_diagnostics *diagnostics);

// Reads and parses the outermost file. Unless NULL, `text` stands for its contents.
const struct lw_yaml *lw_graph_file_open(const char *path, const char *text,
                                         struct lw_yaml_size *size,
                                         struct lw_diagnostics *diagnostics);

struct lw_keys lw_graph_file_keys(const struct lw_yaml *root, struct lw_diagnostics *diagnostics);

// The `controls` map, or NULL. It is invalid if it may stand under a key that was not understood.
const struct lw_yaml *lw_graph_file_controls(const struct lw_keys *keys, struct lw_arena *arena);

// The map of ids to nodes, or NULL after an error.
const struct lw_yaml *lw_graph_file_nodes(const struct lw_keys *keys,
                                          struct lw_diagnostics *diagnostics);

// A name that is the same for every path to one file. NULL sets errno.
const char *lw_graph_file_identity(struct lw_arena *arena, const char *path);

// `path` as seen from the folder of the file `neighbour`.
const char *lw_graph_file_beside(struct lw_arena *arena, const char *neighbour, const char *path);
