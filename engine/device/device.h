// An open device: the back end's table behind wrappers that validate, count and enforce the memory
// limit. See device/backend.h for what each call means. Each function that destroys accepts NULL,
// and each that creates leaves NULL on failure.
#pragma once

#include "device/device_cache.h"

// Counts of what is allocated, prepared and open. Several devices may share one set.
struct lw_live {
    size_t buffers, libraries, devices;
};

struct lw_device;
struct lw_queue;
struct lw_event;
struct lw_prepared;
struct lw_recording;

// `memory_limit` bounds device and managed memory, including scratch and what libraries allocate; 0
// is no limit. If `cache` is not NULL, it supplies the device and must outlive it.
bool lw_device_open(struct lw_device_cache *cache, const struct lw_device_choice *choice,
                    size_t memory_limit, struct lw_live *live, struct lw_device **device,
                    struct lw_error *error);

bool lw_device_close(struct lw_device *device, struct lw_error *error);
void lw_device_listen(struct lw_device *device, const struct lw_listener *listener);

// Reserves `bytes` of the device's memory until it closes. `memory_limit` does not count them.
bool lw_device_hold_back(struct lw_device *device, size_t bytes, struct lw_error *error);

// A null device gives ordinary host memory. `bytes` may be 0. Allocated memory has a handle or a
// host address. lw_memory_free zeroes `memory`, and accepts a zeroed one.
bool lw_memory_alloc(struct lw_device *device, enum lw_memory_kind kind, size_t bytes,
                     struct lw_memory *memory, struct lw_error *error);
void lw_memory_free(struct lw_device *device, struct lw_memory *memory);

// As lw_memory_alloc and lw_memory_free, for memory that a host program may use after the run. It
// does not count as live, and keeps the back end's device open until it is freed. The device must
// not come from a cache.
bool lw_lasting_alloc(struct lw_device *device, enum lw_memory_kind kind, size_t bytes,
                      struct lw_memory *memory, struct lw_error *error);
void lw_lasting_free(struct lw_device *device, struct lw_memory *memory);

bool lw_queue_create(struct lw_device *device, struct lw_queue **queue, struct lw_error *error);
void lw_queue_destroy(struct lw_device *device, struct lw_queue *queue);
bool lw_queue_drain(struct lw_device *device, struct lw_queue *queue, struct lw_error *error);
bool lw_queue_wait(struct lw_device *device, struct lw_queue *queue, struct lw_event *event,
                   struct lw_error *error);

bool lw_event_create(struct lw_device *device, struct lw_event **event, struct lw_error *error);
void lw_event_destroy(struct lw_device *device, struct lw_event *event);
bool lw_event_record(struct lw_device *device, struct lw_event *event, struct lw_queue *queue,
                     struct lw_error *error);
bool lw_event_poll(struct lw_device *device, struct lw_event *event, bool *done,
                   struct lw_error *error);

// Leaves NULL, and does not fail, if the back end has no clocks.
bool lw_clock_create(struct lw_device *device, struct lw_event **clock, struct lw_error *error);
bool lw_clock_interval(struct lw_device *device, struct lw_event *from, struct lw_event *to,
                       double *seconds, struct lw_error *error);

// A prepared op owns its scratch memory.
bool lw_op_prepare(struct lw_device *device, const struct lw_op *op, struct lw_queue *queue,
                   struct lw_prepared **prepared, struct lw_error *error);
void lw_op_unprepare(struct lw_device *device, struct lw_prepared *prepared);

// For a valid op: refuses memory that is in the wrong place, or that a view would overrun.
bool lw_bindings_validate(const struct lw_op *op, const struct lw_bindings *bindings,
                          const struct lw_device_info *device, struct lw_error *error);

// Validates the bindings, after filling in their `scratch`.
bool lw_op_submit(struct lw_device *device, struct lw_prepared *prepared,
                  struct lw_bindings *bindings, struct lw_error *error);

// Each call's `prepared` is a struct lw_prepared, which this replaces with the back end's handle.
// The back end must be able to record.
bool lw_recording_create(struct lw_device *device, struct lw_queue *queue,
                         struct lw_submission *calls, size_t count, struct lw_recording **recording,
                         struct lw_error *error);
void lw_recording_destroy(struct lw_device *device, struct lw_recording *recording);
bool lw_recording_replay(struct lw_device *device, struct lw_queue *queue,
                         struct lw_recording *recording, struct lw_error *error);
