// The help of one graph.
#pragma once

#include "base/diagnostics.h"

// The graph's name, its description, and each control with its default, its bounds and its help. It
// needs no control set and reads no node. NULL, with an error, if the file is no graph. `text` is
// the file's contents, or NULL to read them.
const char *lw_controls_help(const char *path, const char *text,
                             struct lw_diagnostics *diagnostics);
