// The parts of Labwire that are loaded only when they are asked for, each as labwire-NAME.so.
#pragma once

#include "base/error.h"

struct lw_module {
    const char *name;
    const char *title;  // "the cuda back end"
    const char *folder; // its folder within a build tree
    const char *symbol; // the name of its table, which starts with an int
    int version;        // the value that this int must have
    const char *cure;   // the advice to give if it is missing
};

// The module's table, or NULL with LW_CODE_DEVICE or for lack of memory. Any thread may call this,
// any number of times. A module is never unloaded, since its libraries keep threads and state.
const void *lw_module_load(const struct lw_module *module, struct lw_error *error);
