// The parts of Labwire that are loaded only when they are asked for, each as labwire-NAME.so.
#pragma once

#include "base/error.h"

struct lw_module {
    const char *name;
    const char *title;  // "the cuda back end"
    const char *folder; // where it is built, within a build tree
    const char *symbol; // of its table, which starts with an int
    int version;        // that this int must be
    const char *cure;   // if it is missing
};

// Its table, or NULL. It is never unloaded, since the libraries behind it keep threads and state.
const void *lw_module_load(const struct lw_module *module, struct lw_error *error);
