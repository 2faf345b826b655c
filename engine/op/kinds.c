// The table has a file to itself, so that a test can link a kind of its own in front of it.
#include "op/descriptor.h"

#define ROW(kind, descriptor) [kind] = &(descriptor),

const struct lw_op_descriptor *lw_op_descriptor(enum lw_op_kind kind)
{
    static const struct lw_op_descriptor *const descriptors[] = {LW_OP_KINDS(ROW)};
    return (size_t)kind < LW_COUNT(descriptors) ? descriptors[kind] : NULL;
}
