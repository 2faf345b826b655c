// The numbers that a Kernel passes by value.
#pragma once

#include "node/infer.h"
#include "op/kernel.h"

// A field for each dtype, in their order. A record is the struct lw_text of whichever is given.
extern const struct lw_param lw_kernel_arg_fields[];

// Sets the kernel's args from the records. False after an error at the key `args`.
bool lw_kernel_read_args(struct lw_infer *infer, const struct lw_records *records,
                         struct lw_user_kernel *kernel);
