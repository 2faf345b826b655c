#include "op/op.h"

struct lw_shape lw_op_domain(const struct lw_op *map)
{
    struct lw_shape domain = map->output.shape;
    for (int axis = 0; axis < map->fold.shape.rank; axis++)
        domain.extent[domain.rank++] = map->fold.shape.extent[axis];
    return domain;
}
