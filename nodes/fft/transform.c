#include "nodes/fft/fft.h"

const char *const lw_transform_names[] = {"c2c", "r2c", "c2r", "z2z", "d2z", "z2d", NULL};

static const struct {
    enum lw_dtype from, to;
} sides[] = {
    {LW_C64, LW_C64},   {LW_F32, LW_C64},  {LW_C64, LW_F32},
    {LW_C128, LW_C128}, {LW_F64, LW_C128}, {LW_C128, LW_F64},
};

int lw_transform_of(const struct lw_library *library)
{
    int transform = (int)LW_COUNT(sides) - 1;
    while (transform > 0 &&
           (sides[transform].from != library->from || sides[transform].to != library->to))
        transform--;
    return transform;
}

void lw_transform_apply(int transform, struct lw_library *library)
{
    library->from = sides[transform].from;
    library->to = sides[transform].to;
}
