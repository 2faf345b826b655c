// Linked into each format module, and never into liblabwire.
#include "io/formats/module.h"

static void (*_Atomic set_suspect_in_library)(struct lw_suspect suspect);

// Takes the place of base/crash_context.c, whose copy here no signal handler would read.
void lw_suspect_set(struct lw_suspect suspect)
{
    set_suspect_in_library(suspect);
}

static const void *attach(void (*set_suspect)(struct lw_suspect suspect))
{
    set_suspect_in_library = set_suspect;
    return lw_module_table;
}

const struct lw_format_module lw_format_module = {LW_RELEASE, attach};
