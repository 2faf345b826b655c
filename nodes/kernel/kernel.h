// The parts of the Kernel node.
#pragma once

#include "node/infer.h"
#include "op/kernel.h"

// The numbers that a Kernel passes by value.

// A field for each dtype, in their order. A record is the struct lw_text of whichever is given.
extern const struct lw_param lw_kernel_arg_fields[];

// Sets the kernel's args from the records. False after an error at the key `args`.
bool lw_kernel_read_args(struct lw_infer *infer, const struct lw_records *records,
                         struct lw_user_kernel *kernel);

// Reads a Kernel's source from `value`, which the graph has at `key`. The value names a file if it
// is one line that ends with `extension`. Leaves `source` alone if the key is not given.
bool lw_kernel_read_source(struct lw_infer *infer, const char *key, const struct lw_text *value,
                           const char *extension, struct lw_user_source *source);
