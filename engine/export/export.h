// Text and JSON about graphs, plans, node types, data files and devices.
#pragma once

#include <jansson.h>

#include "base/diagnostics.h"
#include "check/check.h"
#include "device/backend.h"
#include "node/type.h"
#include "plan/plan.h"

// The text of a graph file, in the graph's arena, with controls substituted, subgraphs inlined and
// every inserted step in place. The graph has no error. `device` replaces every InitDevice's
// choice, and may be NULL. Sets `fits` to whether a file may be so large.
const char *lw_expanded_text(const struct lw_checked *checked, const char *device, bool *fits);

// A plan in words: what is fused, grouped and overlapped, why the rest is not, and the memory.
// The text is in the plan's arena, so call under its guard.
const char *lw_explanation(const struct lw_plan *plan);

// A graph's help: its name, its description, and each control with its default, its bounds and its
// help. It needs no control set and reads no node. NULL, with an error, if the file is no graph.
// `text` is the file's contents, or NULL to read them.
const char *lw_controls_help(const char *path, const char *text,
                             struct lw_diagnostics *diagnostics);

// The JSON Schema of a graph file, from which editors complete keys and show their help. It accepts
// every valid graph, however a YAML reader types its scalars, and refuses unknown keys.
json_t *lw_schema(const struct lw_registry *registry);

// The node types as data, for the reference.

// {name, summary, ports, parameters}. A port or a parameter is {key, takes, required, help}, and
// perhaps `default`, `choices` and a record's `fields`. Those that most types share have `common`.
json_t *lw_describe_type(const struct lw_node_type *type);

// What may be wired to the port, in a few words: "a list of arrays".
struct lw_phrase lw_port_takes(const struct lw_port *port);

// The words that the parameter takes, as the manual spells them; NULL if it takes no words.
json_t *lw_param_choices(const struct lw_param *param);

// The parameter's default, with the type that YAML would give it; NULL if there is none.
json_t *lw_param_default(const struct lw_param *param);

// The key that every node has for its caption.
extern const struct lw_param lw_doc_param;

// What `labwire info`, `devices` and `nodes` print. Each text is whole lines, and safe for a
// terminal. Call under the guard of the arena.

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
