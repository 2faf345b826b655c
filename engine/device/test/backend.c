// The test back end: as unforgiving as a GPU, on any machine. Its memory is apart from the host's
// and starts poisoned, its queues run late, and its calls fail on request (see objects.h).
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "device/test/objects.h"

enum {
    DEVICE_COUNT = 2,
    POISON = 0xff // NaN in every floating dtype
};

// Counts a call that can fail, and fails it if that was asked for.
static bool admit(struct test_device *device, int code, const char *action, struct lw_error *error)
{
    const struct test_settings *settings = &device->settings;
    device->calls++;
    if (settings->failing_call == 0 || device->calls < settings->failing_call ||
        (device->calls > settings->failing_call && !settings->failure_lasts))
        return true;
    lw_error_set(error, settings->failure_lasts ? LW_CODE_DEVICE : code,
                 "cannot %s: the test device %s on request at call %" PRIu64, action,
                 settings->failure_lasts ? "was lost" : "failed", settings->failing_call);
    error->device_lost = settings->failure_lasts;
    device->schedule.halted |= settings->failure_lasts;
    return false;
}

static bool enumerate(size_t index, struct lw_device_info *info, size_t *count,
                      struct lw_error *error)
{
    *count = DEVICE_COUNT;
    if (index >= DEVICE_COUNT)
        return lw_fail(error, LW_CODE_DEVICE, "there are only %d test devices", DEVICE_COUNT);
    struct test_settings settings;
    if (!test_settings_read(&settings, error))
        return false;
    *info = (struct lw_device_info){.memory = settings.memory,
                                    .ample_bytes = settings.ample_bytes,
                                    .reaches_pinned_memory = true};
    snprintf(info->name, sizeof info->name, "Test device %c", (int)('A' + index));
    snprintf(info->uuid, sizeof info->uuid, "TEST-00000000-0000-0000-0000-%012d", (int)index + 1);
    cpu_work_describe(info);
    return true;
}

static bool open_device(size_t index, void **opened, struct lw_error *error)
{
    (void)index;
    struct test_device *device = calloc(1, sizeof *device);
    if (!device)
        return lw_fail_memory(error);
    if (!test_settings_read(&device->settings, error) ||
        !admit(device, LW_CODE_DEVICE, "open the device", error)) {
        free(device);
        return false;
    }
    test_schedule_init(&device->schedule, device->settings.seed);
    *opened = device;
    return true;
}

static bool close_device(void *device, struct lw_error *error)
{
    bool closed = test_objects_close(device, error) &&
                  admit(device, LW_CODE_DEVICE, "close the device", error);
    free(device);
    return closed;
}

static bool has_room(const struct test_device *device, size_t bytes, struct lw_error *error)
{
    return bytes <= device->settings.memory - device->memory_used ||
           lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                   "out of device memory: %s was asked for, %s is in use and the device has %s",
                   lw_bytes_phrase(bytes).text, lw_bytes_phrase(device->memory_used).text,
                   lw_bytes_phrase(device->settings.memory).text);
}

static bool alloc_memory(void *opened, struct lw_memory *memory, struct lw_error *error)
{
    struct test_device *device = opened;
    size_t device_bytes = memory->kind == LW_MEMORY_PINNED ? 0 : memory->bytes;
    if (!admit(device, LW_CODE_OUT_OF_MEMORY, "allocate memory", error) ||
        !has_room(device, device_bytes, error))
        return false;
    void *storage = lw_host_alloc(memory->bytes, error);
    struct test_object *object = storage ? test_object_create(device, TEST_MEMORY, error) : NULL;
    if (!object) {
        free(storage);
        return false;
    }
    object->storage = memset(storage, POISON, memory->bytes);
    object->device_bytes = device_bytes;
    device->memory_used += device_bytes;
    memory->handle = object;
    memory->host = memory->kind == LW_MEMORY_DEVICE ? NULL : storage;
    return true;
}

static void free_memory(void *device, struct lw_memory *memory)
{
    test_object_destroy(device, TEST_MEMORY, memory->handle);
}

static bool create_queue(void *opened, void **created, struct lw_error *error)
{
    struct test_device *device = opened;
    if (!admit(device, LW_CODE_DEVICE, "create a queue", error))
        return false;
    struct test_object *queue = test_object_create(device, TEST_QUEUE, error);
    if (!queue)
        return false;
    queue->queue = ++device->queues;
    *created = queue;
    return true;
}

static void destroy_queue(void *device, void *queue)
{
    test_object_destroy(device, TEST_QUEUE, queue);
}

static bool drain_queue(void *opened, void *handle, struct lw_error *error)
{
    struct test_device *device = opened;
    const struct test_object *queue = test_object_require(device, TEST_QUEUE, handle, error);
    if (!queue)
        return false;
    bool admitted = admit(device, LW_CODE_DEVICE, "finish a queue's work", error);
    test_schedule_reach(&device->schedule, test_schedule_mark(&device->schedule, queue->queue));
    return admitted;
}

static bool create_event(void *device, void **event, struct lw_error *error)
{
    if (!admit(device, LW_CODE_DEVICE, "create an event", error))
        return false;
    *event = test_object_create(device, TEST_EVENT, error);
    return *event != NULL;
}

static bool create_clock(void *device, void **event, struct lw_error *error)
{
    if (!create_event(device, event, error))
        return false;
    struct test_object *clock = *event;
    clock->is_clock = true;
    return true;
}

static void destroy_event(void *device, void *event)
{
    test_object_destroy(device, TEST_EVENT, event);
}

static bool record_event(void *opened, void *event_handle, void *queue_handle,
                         struct lw_error *error)
{
    struct test_device *device = opened;
    struct test_object *event = test_object_require(device, TEST_EVENT, event_handle, error);
    const struct test_object *queue = test_object_require(device, TEST_QUEUE, queue_handle, error);
    if (!event || !queue || !admit(device, LW_CODE_DEVICE, "record an event", error))
        return false;
    struct test_command note = {
        .queue = queue->queue, .time = &event->time, .uses = {event}, .use_count = 1};
    if (event->is_clock && !test_schedule_add(&device->schedule, &note, error))
        return false;
    event->recorded = test_schedule_mark(&device->schedule, queue->queue);
    return true;
}

static bool wait_for_event(void *opened, void *queue_handle, void *event_handle,
                           struct lw_error *error)
{
    struct test_device *device = opened;
    const struct test_object *event = test_object_require(device, TEST_EVENT, event_handle, error);
    const struct test_object *queue = test_object_require(device, TEST_QUEUE, queue_handle, error);
    if (!event || !queue || !admit(device, LW_CODE_DEVICE, "wait for an event", error))
        return false;
    struct test_command wait = {.queue = queue->queue, .awaited = event->recorded};
    return test_schedule_add(&device->schedule, &wait, error);
}

static bool poll_event(void *opened, void *handle, bool *done, struct lw_error *error)
{
    struct test_device *device = opened;
    const struct test_object *event = test_object_require(device, TEST_EVENT, handle, error);
    if (!event || !admit(device, LW_CODE_DEVICE, "poll an event", error))
        return false;
    *done = test_schedule_approach(&device->schedule, event->recorded);
    return true;
}

static bool read_clock(struct test_device *device, const void *handle, double *time,
                       struct lw_error *error)
{
    const struct test_object *event = test_object_require(device, TEST_EVENT, handle, error);
    if (!event)
        return false;
    if (!event->is_clock)
        return test_misuse(device, TEST_EVENT, "that is no clock was asked the time", error);
    if (!event->recorded.queue || !test_schedule_has_reached(&device->schedule, event->recorded))
        return test_misuse(device, TEST_EVENT, "was asked the time before it was done", error);
    *time = event->time;
    return true;
}

static bool measure_interval(void *device, void *from, void *to, double *seconds,
                             struct lw_error *error)
{
    double start = 0;
    double end = 0;
    if (!read_clock(device, from, &start, error) || !read_clock(device, to, &end, error) ||
        !admit(device, LW_CODE_DEVICE, "read a clock", error))
        return false;
    *seconds = end - start;
    return true;
}

static bool prepare(void *device, const struct lw_op *op, void *queue_handle, void **prepared,
                    size_t *scratch_bytes, struct lw_error *error)
{
    struct test_object *queue = test_object_require(device, TEST_QUEUE, queue_handle, error);
    if (!queue || !admit(device, LW_CODE_DEVICE, "prepare an op", error))
        return false;
    struct cpu_work *work = cpu_work_create(op, 1, error);
    if (!work)
        return false;
    struct test_object *object = test_object_create(device, TEST_OP, error);
    if (!object) {
        work->destroy(work);
        return false;
    }
    object->queue = queue->queue;
    object->work = work;
    *prepared = object;
    *scratch_bytes = work->scratch_bytes;
    return true;
}

static void unprepare(void *device, void *prepared)
{
    test_object_destroy(device, TEST_OP, prepared);
}

// Where the memory's bytes are, or NULL on failure. Any host memory will do for a copy's host side.
static void *use_memory(struct test_device *device, const struct lw_memory *memory,
                        struct test_command *command, struct lw_error *error)
{
    command->uses[command->use_count++] = memory->handle;
    if (memory->host)
        return memory->host;
    struct test_object *object = test_object_require(device, TEST_MEMORY, memory->handle, error);
    return object ? object->storage : NULL;
}

static bool bind_call(struct test_device *device, const struct test_object *op,
                      const struct lw_bindings *bindings, struct test_command *command,
                      struct lw_error *error)
{
    *command =
        (struct test_command){.queue = op->queue, .work = op->work, .uses = {op}, .use_count = 1};
    struct cpu_call *call = &command->call;
    call->first_iteration = bindings->first_iteration;
    call->end_iteration = bindings->end_iteration;
    call->iterations = bindings->iterations;
    for (size_t i = 0; i < command->work->op->input_count; i++) {
        call->inputs[i] = use_memory(device, bindings->inputs[i], command, error);
        if (!call->inputs[i])
            return false;
    }
    for (size_t i = 0; i < lw_op_output_count(command->work->op); i++) {
        call->outputs[i] = use_memory(device, bindings->outputs[i], command, error);
        if (!call->outputs[i])
            return false;
    }
    if (bindings->scratch)
        call->scratch = use_memory(device, bindings->scratch, command, error);
    return call->scratch || !bindings->scratch;
}

static bool submit(void *opened, void *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    struct test_device *device = opened;
    struct test_object *op = test_object_require(device, TEST_OP, prepared, error);
    if (!op || !admit(device, LW_CODE_DEVICE, "queue an op", error))
        return false;
    struct test_command command;
    op->submitted = true;
    return bind_call(device, op, bindings, &command, error) &&
           test_schedule_add(&device->schedule, &command, error);
}

static bool record_call(struct test_device *device, struct test_object *recording,
                        const struct lw_submission *call, struct lw_error *error)
{
    const struct test_object *op = test_object_require(device, TEST_OP, call->prepared, error);
    if (!op)
        return false;
    if (op->queue != recording->queue)
        return test_misuse(device, TEST_OP, "was recorded for another queue than its own", error);
    if (!op->submitted)
        return test_misuse(device, TEST_OP, "was recorded before it was first submitted", error);
    struct test_command *command = &recording->commands[recording->command_count++];
    if (!bind_call(device, op, &call->bindings, command, error))
        return false;
    command->uses[command->use_count++] = recording;
    return true;
}

static void discard(void *device, void *recording)
{
    test_object_destroy(device, TEST_RECORDING, recording);
}

static bool record(void *device, void *queue_handle, const struct lw_submission *calls,
                   size_t count, void **recorded, struct lw_error *error)
{
    const struct test_object *queue = test_object_require(device, TEST_QUEUE, queue_handle, error);
    if (!queue || !admit(device, LW_CODE_DEVICE, "record calls", error))
        return false;
    if (count == 0)
        return test_misuse(device, TEST_RECORDING, "has no calls", error);
    struct test_object *recording = test_object_create(device, TEST_RECORDING, error);
    if (!recording)
        return false;
    recording->queue = queue->queue;
    recording->commands = calloc(count, sizeof *recording->commands);
    bool complete = recording->commands || lw_fail_memory(error);
    for (size_t i = 0; i < count && complete; i++)
        complete = record_call(device, recording, &calls[i], error);
    if (complete)
        *recorded = recording;
    else
        discard(device, recording);
    return complete;
}

static bool replay(void *opened, void *queue_handle, void *handle, struct lw_error *error)
{
    struct test_device *device = opened;
    const struct test_object *queue = test_object_require(device, TEST_QUEUE, queue_handle, error);
    const struct test_object *recording =
        test_object_require(device, TEST_RECORDING, handle, error);
    if (!queue || !recording || !admit(device, LW_CODE_DEVICE, "replay calls", error))
        return false;
    if (recording->queue != queue->queue)
        return test_misuse(device, TEST_RECORDING, "was replayed on another queue", error);
    for (size_t i = 0; i < recording->command_count; i++)
        if (!test_schedule_add(&device->schedule, &recording->commands[i], error))
            return false;
    return true;
}

const struct lw_backend lw_backend = {
    .release = LW_RELEASE,
    .enumerate = enumerate,
    .open = open_device,
    .close = close_device,
    .alloc = alloc_memory,
    .free = free_memory,
    .queue_create = create_queue,
    .queue_destroy = destroy_queue,
    .queue_drain = drain_queue,
    .event_create = create_event,
    .event_destroy = destroy_event,
    .event_record = record_event,
    .queue_wait = wait_for_event,
    .event_poll = poll_event,
    .has_op = cpu_has_op,
    .prepare = prepare,
    .unprepare = unprepare,
    .submit = submit,
    .can_fuse = cpu_can_fuse,
    .clock_create = create_clock,
    .clock_interval = measure_interval,
    .record = record,
    .replay = replay,
    .discard = discard,
};
