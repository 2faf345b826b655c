// Finds the back-end modules, and the device that a list of specs asks for. Opens nothing.
#pragma once

#include "device/backend.h"
#include "op/device_spec.h"

struct lw_device_choice {
    const char *backend_name;
    const struct lw_backend *backend;
    size_t index;
    struct lw_device_info info;
    char passed_over[1024]; // why each earlier candidate was passed over, or empty
    bool lacked_memory;     // the last of those ran out of host memory
};

// An op, and the id of its node.
struct lw_device_task {
    const char *id;
    const struct lw_op *op;
};

// What a graph asks of a device. A zeroed struct asks nothing.
struct lw_device_needs {
    struct lw_arena *arena; // under a guard, if there are tasks
    LW_LIST(struct lw_device_task) tasks;

    // The id of the first node that uses managed memory, and of the first that works on arrays of
    // f64 or c128. NULL if there is none.
    const char *managed, *doubles;

    size_t turn; // which of several suitable devices to take, modulo their number
};

// Fails, naming the op's kind, if the back end does not implement it.
bool lw_backend_has_op(const struct lw_backend *backend, const struct lw_op *op,
                       struct lw_error *error);

// Fails with the first need that the device does not meet.
bool lw_device_meets(const struct lw_device_choice *choice, const struct lw_device_needs *needs,
                     struct lw_error *error);

// The back ends that `auto` tries, in order, ending with NULL.
extern const char *const lw_auto_backends[];

// Loads a module for the life of the process. NULL on failure, with the reason and the cure.
const struct lw_backend *lw_backend_load(const char *name, struct lw_error *error);

// Takes the first spec for which a device meets the needs. A failure gives the reason for each
// spec. If the last spec names a device, that device is taken whatever the needs.
bool lw_device_choose(const struct lw_device_needs *needs, const struct lw_device_spec *specs,
                      size_t count, struct lw_device_choice *choice, struct lw_error *error);
