// What can be said of a graph without running it. Each tells the options' listener of the problems.
#pragma once

#include <jansson.h>

#include "api/options.h"

// Sets `cluster` to a new reference to the first error, as a report has it; to NULL for none.
enum labwire_status lw_check_graph(const struct lw_options *options, json_t **cluster);

// Checks the graph, and sets `text` to a graph file that has it written out. The caller frees the
// text, which is NULL unless all went well.
enum labwire_status lw_expand_graph(const struct lw_options *options, char **text);

// The same for the plan of a run: its fusion, grouping, overlap and memory. It opens no device.
enum labwire_status lw_explain_graph(const struct lw_options *options, char **text);

// The same for the graph's own help: its name, its description and its controls.
enum labwire_status lw_describe_graph(const struct lw_options *options, char **text);
