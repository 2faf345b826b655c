// What Read and Write do alike while a graph is checked.
#pragma once

#include "io/formats/registry.h"
#include "node/infer.h"

// Reports a failure as a fault of the graph or of the file, as its code says.
void lw_infer_failure(struct lw_infer *infer, const char *key, const struct lw_error *error);

// The codec of the format that the node's parameters `format` and `path` ask for. NULL after a
// report.
const struct lw_codec *lw_infer_codec(struct lw_infer *infer, int choice, const char *path,
                                      enum lw_purpose purpose, const struct lw_format **format);
