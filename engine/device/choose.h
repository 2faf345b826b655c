// Finds the back-end modules, and the device that a list of specs asks for. Opens nothing.
#pragma once

#include "device/backend.h"
#include "op/device_spec.h"

struct lw_device_choice {
    const char *backend_name;
    const struct lw_backend *backend;
    size_t index;
    struct lw_device_info info;
    char passed_over[1024]; // why it was not an earlier candidate, or empty
    bool lacked_memory;     // the last such candidate ran out of the host's memory
};

// An op, and the id of its node.
struct lw_device_task {
    const char *id;
    const struct lw_op *op;
};

// What a graph asks of a device. Zeroed is nothing.
struct lw_device_needs {
    struct lw_arena *arena; // under a guard, if there are tasks
    LW_LIST(struct lw_device_task) tasks;

    // The ids of the first node that has managed memory, and that works on arrays of f64 or c128.
    const char *managed, *doubles;

    size_t turn; // which to take of the devices that meet a spec alike, modulo their number
};

// Fails, and names the op's kind, if the back end lacks that.
bool lw_backend_has_op(const struct lw_backend *backend, const struct lw_op *op,
                       struct lw_error *error);

// Fails with the first need that the device does not meet.
bool lw_device_meets(const struct lw_device_choice *choice, const struct lw_device_needs *needs,
                     struct lw_error *error);

// The back ends that `auto` tries, in order, ending with NULL.
extern const char *const lw_auto_backends[];

// Loads a module for the life of the process. NULL on failure, with the reason and the cure.
const struct lw_backend *lw_backend_load(const char *name, struct lw_error *error);

// Takes the first spec that a device meets. A failure has the reason for each. If the last spec
// names a device, that is taken whatever the needs.
bool lw_device_choose(const struct lw_device_needs *needs, const struct lw_device_spec *specs,
                      size_t count, struct lw_device_choice *choice, struct lw_error *error);
