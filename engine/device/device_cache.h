// Keeps devices open from one run to the next, each with the queues, plans and memory that its last
// run gave back. It stands below the wrappers of device.h, so a run counts, limits and releases
// just as it does without one.
#pragma once

#include "device/choose.h"

// One device of a depot.
struct lw_shelf;

// Zeroed is empty.
struct lw_depot {
    struct lw_shelf *shelves;
    size_t plans_made, plans_reused;
};

// Closes the devices, even when it reports a failure. None may be lent.
bool lw_depot_clear(struct lw_depot *depot, struct lw_error *error);

// Lends the device, opening it unless the depot has it. `handle` is the back end's.
bool lw_depot_lend(struct lw_depot *depot, const struct lw_device_choice *choice,
                   struct lw_shelf **lent, void **handle, struct lw_error *error);

// Ends the loan, and destroys what it made no use of.
void lw_shelf_return(struct lw_shelf *shelf);

// Takes back one of the things below by its handle.
void lw_shelf_put(struct lw_shelf *shelf, const void *handle);

// These do what the back end's calls do, unless the shelf has such a thing already.
bool lw_shelf_queue(struct lw_shelf *shelf, void **queue, struct lw_error *error);
bool lw_shelf_alloc(struct lw_shelf *shelf, struct lw_memory *memory, struct lw_error *error);
bool lw_shelf_prepare(struct lw_shelf *shelf, const struct lw_op *op, void *queue, void **prepared,
                      size_t *scratch_bytes, struct lw_error *error);
