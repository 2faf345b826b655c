#include "base/error.h"

static _Thread_local struct lw_suspect current;

void lw_suspect_set(struct lw_suspect suspect)
{
    current = suspect;
}

struct lw_suspect lw_suspect(void)
{
    return current;
}
