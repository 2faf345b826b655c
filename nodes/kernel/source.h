// A Kernel's source, from the graph itself or from a file that it names.
#pragma once

#include "node/infer.h"
#include "op/kernel.h"

// `value` is that of `key`, and names a file if it is one line that ends with `extension`. Leaves
// `source` alone if the key is not given.
bool lw_kernel_read_source(struct lw_infer *infer, const char *key, const struct lw_text *value,
                           const char *extension, struct lw_user_source *source);
