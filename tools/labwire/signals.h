// All that the command does about signals.
#pragma once

#include <stdbool.h>

#include "labwire/labwire.h"

// Two faults within this process are not its own: that of a user's kernel on an OpenCL CPU, and
// that of a library on a damaged file. Each gets a message and an exit status, and a report unless
// `report` is NULL. Any other fault goes to whoever had the signal before. Call it once.
void catch_crashes(const char *report, bool is_batch);

// Makes SIGINT, SIGTERM and SIGHUP stop this graph, and a second SIGINT or SIGTERM a kill. A crash
// is held against the graph's kernels.
void watch_graph(labwire_graph graph);
