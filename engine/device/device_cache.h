// Keeps devices open from one run to the next, each with the queues, plans and memory that its last
// run gave back. The cache stands below the wrappers of device.h, so a run counts, limits and
// releases just as it does without one.
#pragma once

#include "device/choose.h"

// One open device in a cache, with the queues, plans and memory that it keeps.
struct lw_cached_device;

// A zeroed cache is empty.
struct lw_device_cache {
    struct lw_cached_device *devices;
    size_t plans_made, plans_reused;
};

// Closes the devices, even when it reports a failure. None may be on loan.
bool lw_device_cache_clear(struct lw_device_cache *cache, struct lw_error *error);

// Lends the device, opening it unless the cache has it. `handle` is the back end's.
bool lw_device_cache_lend(struct lw_device_cache *cache, const struct lw_device_choice *choice,
                          struct lw_cached_device **lent, void **handle, struct lw_error *error);

// Ends the loan, and destroys whatever the borrower did not use.
void lw_cached_return(struct lw_cached_device *cached);

// Takes back a queue, memory or a prepared op, by its handle.
void lw_cached_put(struct lw_cached_device *cached, const void *handle);

// These reuse a matching object from an earlier run, or else call the back end.
bool lw_cached_queue(struct lw_cached_device *cached, void **queue, struct lw_error *error);
bool lw_cached_alloc(struct lw_cached_device *cached, struct lw_memory *memory,
                     struct lw_error *error);
bool lw_cached_prepare(struct lw_cached_device *cached, const struct lw_op *op, void *queue,
                       void **prepared, size_t *scratch_bytes, struct lw_error *error);
