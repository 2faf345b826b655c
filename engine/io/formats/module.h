// A file format that needs a third party's library is a module, so that only a run that uses the
// format pays for loading that library.
//
// A format module links its own copy of the engine code that it calls. That code must keep no
// global state but caches, and compare no address of a function or a constant, since it exists
// twice. The one exception is the crash context, which module_entry.c forwards to liblabwire's.
#pragma once

#include "base/error.h"

// Loads labwire-NAME.so, and returns its `lw_module_table`. On failure it returns NULL, and the
// error has the remedy and, unless memory ran out, `code`.
const void *lw_format_module_load(const char *name, int code, struct lw_error *error);

// Each module defines this as the address of its struct lw_codec or struct lw_scene_format.
extern const void *const lw_module_table;

// The only symbol that a module exports.
__attribute__((visibility("default"))) extern const struct lw_format_module {
    int release; // a module shares the engine's private structs, so no other release can use it
    const void *(*attach)(
        void (*set_crash_context)(struct lw_crash_context context)); // returns the table
} lw_format_module;
