// The host's memory, the cache on disk and loadable modules, for the engine and for back ends.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum {
    LW_ALIGNMENT = 256
};

// The next multiple of LW_ALIGNMENT.
size_t lw_aligned_size(size_t bytes);

// Aligned to LW_ALIGNMENT and not yet touched; release it with free. NULL on failure.
void *lw_host_alloc(size_t bytes, struct lw_error *error);

// Fails unless lw_host_has_room for so many bytes, which the library named is about to allocate.
bool lw_host_check_room(size_t bytes, const char *library, struct lw_error *error);

// The cache keeps what is slow to make, such as compiled kernels and plans, in labwire/kernels of
// the user's cache folder. It can only save time: any trouble is a miss, or a value not kept.
// Processes and threads may share it.
enum {
    LW_CACHE_BYTES = 128 << 20 // past this, the least recently used entries are dropped
};

// The value, for the caller to free. NULL unless this very key was stored and its entry is whole.
void *lw_cache_find(const char *key, size_t *bytes);

// The key must hold all that decides the value, which is never empty. Replaces an earlier one.
void lw_cache_store(const char *key, const void *value, size_t bytes);

// The parts of Labwire that are loaded only when they are asked for, each as labwire-NAME.so.

struct lw_module {
    const char *name;
    const char *title;  // "the cuda back end"
    const char *folder; // its folder within a build tree
    const char *symbol; // names its table, whose first member is the int LW_RELEASE
    const char *cure;   // the advice to give if it is missing
};

// The module's table, or NULL with LW_CODE_DEVICE or for lack of memory. Any thread may call this,
// any number of times. A module is never unloaded, since its libraries keep threads and state.
const void *lw_module_load(const struct lw_module *module, struct lw_error *error);
