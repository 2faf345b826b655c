// All that the command does about signals.
#pragma once

#include <stdbool.h>

#include "labwire/labwire.h"

// Catches the two faults that are not Labwire's own: that of a user's kernel on an OpenCL CPU, and
// that of a library on a damaged file. Each gets a message and an exit status, and a report unless
// `report` is NULL. Any other fault goes to the previous handler. Call once.
void catch_crashes(const char *report, bool is_batch);

// Makes SIGINT, SIGTERM and SIGHUP stop this graph, and a second SIGINT or SIGTERM kill the
// process. A crash is blamed on the graph's running kernel, if it has one.
void watch_graph(labwire_graph graph);
