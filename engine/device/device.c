// Queues and events are the back end's own objects under a distinct type.
#include "device/device.h"

#include <stdlib.h>

#include "base/host.h"

struct lw_device {
    const struct lw_backend *backend;
    void *handle;
    struct lw_cached_device *cached; // NULL unless the device comes from a cache
    struct lw_device_info info;
    size_t memory_limit, memory_used;
    struct lw_memory held_back;
    struct lw_live *live;
    size_t users; // 1 for whoever opened it, and 1 for each lasting allocation
};

struct lw_prepared {
    const struct lw_op *op;
    void *handle;
    struct lw_memory scratch;
    size_t library_bytes;
};

bool lw_device_open(struct lw_device_cache *cache, const struct lw_device_choice *choice,
                    size_t memory_limit, struct lw_live *live, struct lw_device **device,
                    struct lw_error *error)
{
    *device = NULL;
    struct lw_device *opened = malloc(sizeof *opened);
    if (!opened)
        return lw_fail_memory(error);
    *opened = (struct lw_device){.backend = choice->backend,
                                 .info = choice->info,
                                 .memory_limit = memory_limit,
                                 .live = live,
                                 .users = 1};
    if (!(cache ? lw_device_cache_lend(cache, choice, &opened->cached, &opened->handle, error)
                : choice->backend->open(choice->index, &opened->handle, error))) {
        free(opened);
        return false;
    }
    live->devices++;
    *device = opened;
    return true;
}

static bool let_go(struct lw_device *device, struct lw_error *error)
{
    if (--device->users > 0)
        return true;
    if (device->held_back.handle)
        device->backend->free(device->handle, &device->held_back);
    if (device->cached)
        lw_cached_return(device->cached);
    bool closed = device->cached || device->backend->close(device->handle, error);
    free(device);
    return closed;
}

bool lw_device_close(struct lw_device *device, struct lw_error *error)
{
    if (!device)
        return true;
    device->live->devices--;
    return let_go(device, error);
}

void lw_device_listen(struct lw_device *device, const struct lw_listener *listener)
{
    if (device->backend->listen)
        device->backend->listen(device->handle, listener);
}

bool lw_device_hold_back(struct lw_device *device, size_t bytes, struct lw_error *error)
{
    struct lw_memory memory = {.bytes = bytes, .kind = LW_MEMORY_DEVICE};
    if (bytes > 0 && !device->backend->alloc(device->handle, &memory, error))
        return false;
    device->held_back = memory;
    return true;
}

static size_t limited_bytes(const struct lw_memory *memory)
{
    return memory->kind == LW_MEMORY_PINNED ? 0 : memory->bytes;
}

// No back end is asked for 0 bytes.
static struct lw_memory never_empty(struct lw_memory memory)
{
    memory.bytes += memory.bytes == 0;
    return memory;
}

static bool within_limit(const struct lw_device *device, size_t bytes, struct lw_error *error)
{
    if (device->memory_limit == 0 || bytes <= device->memory_limit - device->memory_used)
        return true;
    return lw_fail(
        error, LW_CODE_OUT_OF_MEMORY,
        "out of device memory: %s was asked for, %s is in use and memory_limit allows %s",
        lw_bytes_phrase(bytes).text, lw_bytes_phrase(device->memory_used).text,
        lw_bytes_phrase(device->memory_limit).text);
}

bool lw_memory_alloc(struct lw_device *device, enum lw_memory_kind kind, size_t bytes,
                     struct lw_memory *memory, struct lw_error *error)
{
    *memory = (struct lw_memory){0};
    struct lw_memory asked = {.bytes = bytes, .kind = kind};
    struct lw_memory given = never_empty(asked);
    if (device) {
        if (!within_limit(device, limited_bytes(&asked), error) ||
            !(device->cached ? lw_cached_alloc(device->cached, &given, error)
                             : device->backend->alloc(device->handle, &given, error)))
            return false;
        device->memory_used += limited_bytes(&asked);
        device->live->buffers++;
    } else {
        given.host = lw_host_alloc(given.bytes, error);
        if (!given.host)
            return false;
    }
    *memory = given;
    memory->bytes = bytes;
    return true;
}

void lw_memory_free(struct lw_device *device, struct lw_memory *memory)
{
    if (memory->handle) {
        struct lw_memory given = never_empty(*memory);
        if (device->cached)
            lw_cached_put(device->cached, given.handle);
        else
            device->backend->free(device->handle, &given);
        device->memory_used -= limited_bytes(memory);
        device->live->buffers--;
    } else {
        free(memory->host);
    }
    *memory = (struct lw_memory){0};
}

bool lw_lasting_alloc(struct lw_device *device, enum lw_memory_kind kind, size_t bytes,
                      struct lw_memory *memory, struct lw_error *error)
{
    if (!lw_memory_alloc(device, kind, bytes, memory, error))
        return false;
    if (device) {
        device->live->buffers--;
        device->users++;
    }
    return true;
}

void lw_lasting_free(struct lw_device *device, struct lw_memory *memory)
{
    if (!device) {
        free(memory->host);
        return;
    }
    struct lw_error ignored; // the run has ended, and has no report to add to
    struct lw_memory given = never_empty(*memory);
    device->backend->free(device->handle, &given);
    device->memory_used -= limited_bytes(memory);
    let_go(device, &ignored);
}

bool lw_queue_create(struct lw_device *device, struct lw_queue **queue, struct lw_error *error)
{
    void *handle = NULL;
    bool created = device->cached ? lw_cached_queue(device->cached, &handle, error)
                                  : device->backend->queue_create(device->handle, &handle, error);
    *queue = created ? handle : NULL;
    return created;
}

void lw_queue_destroy(struct lw_device *device, struct lw_queue *queue)
{
    if (queue && device->cached)
        lw_cached_put(device->cached, queue);
    else if (queue)
        device->backend->queue_destroy(device->handle, queue);
}

bool lw_queue_drain(struct lw_device *device, struct lw_queue *queue, struct lw_error *error)
{
    return device->backend->queue_drain(device->handle, queue, error);
}

bool lw_queue_wait(struct lw_device *device, struct lw_queue *queue, struct lw_event *event,
                   struct lw_error *error)
{
    return device->backend->queue_wait(device->handle, queue, event, error);
}

bool lw_event_create(struct lw_device *device, struct lw_event **event, struct lw_error *error)
{
    void *handle = NULL;
    bool created = device->backend->event_create(device->handle, &handle, error);
    *event = created ? handle : NULL;
    return created;
}

void lw_event_destroy(struct lw_device *device, struct lw_event *event)
{
    if (event)
        device->backend->event_destroy(device->handle, event);
}

bool lw_event_record(struct lw_device *device, struct lw_event *event, struct lw_queue *queue,
                     struct lw_error *error)
{
    return device->backend->event_record(device->handle, event, queue, error);
}

bool lw_event_poll(struct lw_device *device, struct lw_event *event, bool *done,
                   struct lw_error *error)
{
    *done = false;
    return device->backend->event_poll(device->handle, event, done, error);
}

bool lw_clock_create(struct lw_device *device, struct lw_event **clock, struct lw_error *error)
{
    void *handle = NULL;
    bool well = !device->backend->clock_create ||
                device->backend->clock_create(device->handle, &handle, error);
    *clock = well ? handle : NULL;
    return well;
}

bool lw_clock_interval(struct lw_device *device, struct lw_event *from, struct lw_event *to,
                       double *seconds, struct lw_error *error)
{
    return device->backend->clock_interval(device->handle, from, to, seconds, error);
}

static bool count_library_memory(struct lw_device *device, struct lw_prepared *prepared,
                                 struct lw_error *error)
{
    const struct lw_backend *backend = device->backend;
    size_t bytes =
        backend->library_bytes ? backend->library_bytes(device->handle, prepared->handle) : 0;
    if (!within_limit(device, bytes, error))
        return false;
    device->memory_used += bytes;
    prepared->library_bytes = bytes;
    return true;
}

bool lw_op_prepare(struct lw_device *device, const struct lw_op *op, struct lw_queue *queue,
                   struct lw_prepared **prepared, struct lw_error *error)
{
    *prepared = NULL;
    if (!lw_op_validate(op, error) || !lw_backend_has_op(device->backend, op, error))
        return false;
    struct lw_prepared *made = calloc(1, sizeof *made);
    if (!made)
        return lw_fail_memory(error);
    made->op = op;
    size_t scratch = 0;
    if (!(device->cached
              ? lw_cached_prepare(device->cached, op, queue, &made->handle, &scratch, error)
              : device->backend->prepare(device->handle, op, queue, &made->handle, &scratch,
                                         error))) {
        free(made);
        return false;
    }
    device->live->libraries++;
    if (!count_library_memory(device, made, error) ||
        (scratch > 0 &&
         !lw_memory_alloc(device, LW_MEMORY_DEVICE, scratch, &made->scratch, error))) {
        lw_op_unprepare(device, made);
        return false;
    }
    *prepared = made;
    return true;
}

void lw_op_unprepare(struct lw_device *device, struct lw_prepared *prepared)
{
    if (!prepared)
        return;
    if (device->cached)
        lw_cached_put(device->cached, prepared->handle);
    else
        device->backend->unprepare(device->handle, prepared->handle);
    device->live->libraries--;
    device->memory_used -= prepared->library_bytes;
    lw_memory_free(device, &prepared->scratch);
    free(prepared);
}

static bool complete_bindings(const struct lw_device *device, const struct lw_prepared *prepared,
                              struct lw_bindings *bindings, struct lw_error *error)
{
    bindings->scratch = prepared->scratch.handle ? &prepared->scratch : NULL;
    return lw_bindings_validate(prepared->op, bindings, &device->info, error);
}

bool lw_op_submit(struct lw_device *device, struct lw_prepared *prepared,
                  struct lw_bindings *bindings, struct lw_error *error)
{
    return complete_bindings(device, prepared, bindings, error) &&
           device->backend->submit(device->handle, prepared->handle, bindings, error);
}

bool lw_recording_create(struct lw_device *device, struct lw_queue *queue,
                         struct lw_submission *calls, size_t count, struct lw_recording **recording,
                         struct lw_error *error)
{
    *recording = NULL;
    for (struct lw_submission *call = calls; call < calls + count; call++) {
        const struct lw_prepared *prepared = call->prepared;
        if (!complete_bindings(device, prepared, &call->bindings, error))
            return false;
        call->prepared = prepared->handle;
    }
    void *handle = NULL;
    if (!device->backend->record(device->handle, queue, calls, count, &handle, error))
        return false;
    *recording = handle;
    return true;
}

void lw_recording_destroy(struct lw_device *device, struct lw_recording *recording)
{
    if (recording)
        device->backend->discard(device->handle, recording);
}

bool lw_recording_replay(struct lw_device *device, struct lw_queue *queue,
                         struct lw_recording *recording, struct lw_error *error)
{
    return device->backend->replay(device->handle, queue, recording, error);
}
