// What a run holds on its devices and on the host: memory, queues and prepared ops. Each slot of a
// loop has its own; work outside any loop uses slot 0.
#pragma once

#include "device/device.h"
#include "eval/evaluate.h"
#include "plan/plan.h"
#include "run/timing.h"

// One slot's queue on one device.
struct lw_slot_queue {
    struct lw_queue *handle;
    struct lw_event *done;           // marks the end of the work that ran ahead
    struct lw_event *state;          // marks the last access to the state that iterations share
    const struct lw_step *last_step; // the latest step to queue work, until that is waited for
};

struct lw_resource_state {
    bool acquired;
    bool was_acquired;
    struct lw_device *device;
    struct lw_slot_queue queues[LW_MAX_SLOTS];
    lw_instruction_list plans; // the instructions whose prepared ops a library owns

    // For a trace: an event on the device's clock, and the host's time at that event.
    struct lw_event *origin;
    double origin_seconds;
};

struct lw_stopwatch {
    struct lw_event *start, *stop;
    struct lw_range range; // the iterations that it has timed since it was last read
};

struct lw_slot_recording {
    struct lw_recording *recording;
    bool was_tried;
};

// What one instruction needs in order to run, besides its memory.
struct lw_instruction_state {
    struct lw_slot_recording recordings[LW_MAX_SLOTS]; // that start at this instruction
    struct lw_stopwatch watches[LW_MAX_SLOTS]; // only slot 0 has one, unless there is a trace
    struct lw_prepared *prepared[LW_MAX_SLOTS];
    struct lw_evaluator *evaluator; // for the host
    bool is_done;                   // whether hoisted work has been done
};

struct lw_runtime {
    const struct lw_plan *plan;
    struct lw_pool *pool;
    struct lw_device_cache *device_cache; // that lends the devices, or NULL
    size_t host_limit; // a memory_limit for each device that lives on the host; or 0
    bool keeps_margin; // see lw_margin_of
    struct lw_live live;
    int64_t grouped;    // the group size that the current loop's slots are prepared for
    bool has_lost_work; // a device failed in the current loop, whose state is now unknown
    struct lw_timing timing;
    bool is_timed[LW_MAX_SLOTS];
    struct lw_resource_state *resources;       // by resource index
    struct lw_instruction_state *instructions; // by position
    struct lw_memory (*memory)[LW_MAX_SLOTS];  // by allocation
    LW_LIST(const struct lw_resource *) devices;
    struct lw_listener listener;        // for the devices; may be zeroed
    const char *_Atomic running_kernel; // the id of the Kernel that is being submitted
};

// Acquires nothing yet. Call under a guard of the plan's arena.
void lw_runtime_init(struct lw_runtime *runtime, const struct lw_plan *plan, struct lw_pool *pool);

// Whether the device was found, and takes its memory from the host's.
bool lw_lives_on_host(const struct lw_plan *plan, const struct lw_resource *device);

// The memory of a device that `fit` leaves free, for other processes and for differences between
// runs. 0 for a device that lives on the host, whose memory has a margin as a whole.
size_t lw_margin_of(const struct lw_plan *plan, const struct lw_resource *device);

// After a failure, whatever counts as `acquired` must still be released.
bool lw_runtime_acquire(struct lw_runtime *runtime, const struct lw_resource *resource,
                        struct lw_error *error);

// Releases the resource even if it reports a failure. No work may be queued.
bool lw_runtime_release(struct lw_runtime *runtime, const struct lw_resource *resource,
                        struct lw_error *error);

// Allocates and prepares whatever the instruction still lacks for this slot.
bool lw_runtime_prepare(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error);

// Frees what a finished top-level step held for the slots from `first_slot` on, except what a
// resource owns or a later step reads.
void lw_runtime_unprepare(struct lw_runtime *runtime, const struct lw_step *step,
                          size_t first_slot);

// Sets the group size of a loop that has not started. Prepare its instructions afterwards.
void lw_runtime_regroup(struct lw_runtime *runtime, const struct lw_step *loop, int64_t count);

// Copies between the host and an open device, and waits for it.
bool lw_runtime_copy(struct lw_runtime *runtime, const struct lw_resource *on,
                     enum lw_copy direction, const struct lw_memory *into,
                     const struct lw_memory *from, size_t bytes, struct lw_error *error);

struct lw_memory *lw_runtime_memory(struct lw_runtime *runtime, const struct lw_value *value,
                                    size_t slot);
struct lw_slot_queue *lw_runtime_queue(struct lw_runtime *runtime, const struct lw_resource *device,
                                       size_t slot);
struct lw_device *lw_runtime_device(const struct lw_runtime *runtime,
                                    const struct lw_resource *resource);

// Starting prepared ops, and waiting for them (compute.c).

// Waits for each input that is still being made on a device other than the instruction's own.
bool lw_await_inputs(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                     size_t slot, struct lw_error *error);

// The instruction's memory in this slot, bound for one iteration.
struct lw_bindings lw_bindings_of(struct lw_runtime *runtime,
                                  const struct lw_instruction *instruction, size_t slot);

// Queues an op on its device, or evaluates it at once on the host. Only LW_SPAN_GROUP runs for more
// than the range's first iteration, but any op sees the range's end as LW_EXPR_END.
bool lw_compute(struct lw_runtime *runtime, const struct lw_instruction *instruction, size_t slot,
                struct lw_range range, struct lw_error *error);

// Waits for all the slot's work on every device. On failure, `blamed` is the step that queued the
// last of the work that was lost.
bool lw_await_slot(struct lw_runtime *runtime, size_t slot, const struct lw_step **blamed,
                   struct lw_error *error);
