// What `labwire info`, `devices` and `nodes` print. Each text is whole lines, and safe for a
// terminal. Call under the guard of the arena.
#pragma once

#include <jansson.h>

#include "device/backend.h"
#include "node/type.h"

// What a data file holds, and a Read that opens it; the arena owns it. NULL if no Read does.
// `format` and `encoding` are Read's keys, or NULL.
json_t *lw_file_json(struct lw_arena *arena, const char *path, const char *format,
                     const char *encoding, struct lw_error *error);

// lw_file_json's result as text for people, without its warnings.
const char *lw_file_text(struct lw_arena *arena, const char *path, const json_t *file);

// The device of a back end at this index. The caller owns the JSON.
json_t *lw_device_json(const char *backend, size_t index, const struct lw_device_info *info);
const char *lw_device_text(struct lw_arena *arena, const char *backend, size_t index,
                           const struct lw_device_info *info);

// A line for each node type, and all the keys of one.
const char *lw_type_list(struct lw_arena *arena, const struct lw_registry *registry);
const char *lw_type_help(struct lw_arena *arena, const struct lw_node_type *type);

// For a name that is no type: "; did you mean 'FFT'?", another hint, or nothing.
const char *lw_type_suggestion(struct lw_arena *arena, const struct lw_registry *registry,
                               const char *typed);

// Hands JSON to the arena, and gives it. NULL counts as a failed allocation.
json_t *lw_json_keep(struct lw_arena *arena, json_t *json);

// Any JSON value as text, with Jansson's flags.
const char *lw_json_dump(struct lw_arena *arena, const json_t *json, size_t flags);
