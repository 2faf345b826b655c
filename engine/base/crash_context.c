#include "base/error.h"

static _Thread_local struct lw_crash_context current;

void lw_crash_context_set(struct lw_crash_context context)
{
    current = context;
}

struct lw_crash_context lw_crash_context(void)
{
    return current;
}
