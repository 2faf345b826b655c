// Calling libhdf5. It prints its errors unless told not to, and only some builds of it are thread
// safe, so every call to it, and every other function of this folder, stands within a turn.
#pragma once

#include <hdf5.h>
#include <limits.h>

#include "base/arena.h"
#include "base/text.h"

// Turns do not nest. A crash within one is blamed on the file of this name, unless that is NULL.
void lw_hdf5_enter(const char *suspect);
void lw_hdf5_leave(void);

// Calls body(context) within a turn that also ends if the arena runs out of memory.
void lw_hdf5_with_arena(struct lw_arena *arena, const char *suspect, void (*body)(void *context),
                        void *context);

// Why the latest call failed, in the library's words. Any other call forgets that.
struct lw_phrase lw_hdf5_complaint(void);

#define LW_HDF5_FILTER_REMEDY                                                             \
    "put its plugin in a folder that HDF5_PLUGIN_PATH names, or save the data with gzip " \
    "compression"

// If that call met a sound file that this library cannot read: "needs ...; REMEDY". Otherwise
// empty.
struct lw_phrase lw_hdf5_lack(void);

struct lw_hdf5_path {
    char text[PATH_MAX];
};

// A link may have led to another file than the one that was opened.
struct lw_hdf5_path lw_hdf5_file_of(hid_t object);
bool lw_hdf5_share_a_file(hid_t a, hid_t b);

// Closes anything but a file. Takes an identifier that stands for a failure.
void lw_hdf5_release(const hid_t *id);

// Declares an identifier that is closed when its block ends, which must be within the turn.
#define LW_HDF5_LOCAL __attribute__((cleanup(lw_hdf5_release))) const hid_t
