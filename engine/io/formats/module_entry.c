// Linked into each format module, and never into liblabwire.
#include "io/formats/module.h"

static void (*_Atomic set_context_in_library)(struct lw_crash_context context);

// Replaces base/crash_context.c, since no signal handler would read this module's copy.
void lw_crash_context_set(struct lw_crash_context context)
{
    set_context_in_library(context);
}

static const void *attach(void (*set_crash_context)(struct lw_crash_context context))
{
    set_context_in_library = set_crash_context;
    return lw_module_table;
}

const struct lw_format_module lw_format_module = {LW_RELEASE, attach};
