// What Read and Write do alike while a graph is checked.
#pragma once

#include "io/formats/format.h"
#include "node/infer.h"

// Reports a failure as a fault of the graph or of the file, as its code says.
void lw_infer_failure(struct lw_infer *infer, const char *key, const struct lw_error *error);

// The format that the node's parameters `format` and `path` ask for. NULL after a report.
const struct lw_format *lw_infer_format(struct lw_infer *infer, int choice, const char *path,
                                        enum lw_purpose purpose);
