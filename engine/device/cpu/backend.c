// The CPU back end. Work is done when it is submitted, so a queue holds nothing, and an event
// only the time at which it was recorded.
#include <stdlib.h>

#include "base/host.h"
#include "device/cpu/work.h"
#include "os/resources.h"
#include "os/thread.h"

enum {
    AMPLE_BYTES_A_CORE = 4 << 20, // keeps a core busy far longer than it takes to wake
    MOST_AMPLE_BYTES = 32 << 20,  // more would not fit the cache that the cores share
};

struct cpu {
    struct lw_pool *pool;
    size_t threads; // the pool's threads and the calling one
    size_t memory_used;
};

static bool enumerate(size_t index, struct lw_device_info *info, size_t *count,
                      struct lw_error *error)
{
    *count = 1;
    if (index > 0)
        return lw_fail(error, LW_CODE_DEVICE, "the only CPU device is cpu:0");
    *info = (struct lw_device_info){.name = "CPU",
                                    .memory = lw_host_memory(),
                                    .shares_host_memory = true,
                                    .is_synchronous = true};
    info->ample_bytes = MIN(lw_core_count() * AMPLE_BYTES_A_CORE, (size_t)MOST_AMPLE_BYTES);
    cpu_read_model_name(info);
    cpu_work_describe(info);
    return true;
}

static bool open_device(size_t index, void **device, struct lw_error *error)
{
    (void)index;
    struct cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return lw_fail_memory(error);
    cpu->threads = lw_core_count();
    cpu->pool = lw_pool_create(cpu->threads - 1, error);
    if (!cpu->pool) {
        free(cpu);
        return false;
    }
    *device = cpu;
    return true;
}

static bool close_device(void *device, struct lw_error *error)
{
    (void)error;
    struct cpu *cpu = device;
    lw_pool_destroy(cpu->pool);
    free(cpu);
    return true;
}

static bool alloc_memory(void *device, struct lw_memory *memory, struct lw_error *error)
{
    struct cpu *cpu = device;
    if (memory->bytes > lw_host_memory() - cpu->memory_used)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                       "out of memory: %s was asked for, %s is in use and this process may have %s",
                       lw_bytes_phrase(memory->bytes).text, lw_bytes_phrase(cpu->memory_used).text,
                       lw_bytes_phrase(lw_host_memory()).text);
    memory->handle = memory->host = lw_host_alloc(memory->bytes, error);
    if (!memory->host)
        return false;
    cpu->memory_used += memory->bytes;
    return true;
}

static void free_memory(void *device, struct lw_memory *memory)
{
    struct cpu *cpu = device;
    cpu->memory_used -= memory->bytes;
    free(memory->handle);
}

static bool create_queue(void *device, void **queue, struct lw_error *error)
{
    (void)error;
    *queue = device;
    return true;
}

static void destroy_queue(void *device, void *queue)
{
    (void)device, (void)queue;
}

static bool drain(void *device, void *queue, struct lw_error *error)
{
    (void)device, (void)queue, (void)error;
    return true;
}

static bool create_event(void *device, void **event, struct lw_error *error)
{
    (void)device;
    *event = calloc(1, sizeof(double));
    return *event || lw_fail_memory(error);
}

static void destroy_event(void *device, void *event)
{
    (void)device;
    free(event);
}

static bool record_event(void *device, void *event, void *queue, struct lw_error *error)
{
    (void)device, (void)queue, (void)error;
    *(double *)event = lw_clock_seconds();
    return true;
}

static bool wait_for_event(void *device, void *queue, void *event, struct lw_error *error)
{
    (void)device, (void)queue, (void)event, (void)error;
    return true;
}

static bool measure_interval(void *device, void *from, void *to, double *seconds,
                             struct lw_error *error)
{
    (void)device, (void)error;
    *seconds = *(const double *)to - *(const double *)from;
    return true;
}

static bool poll_event(void *device, void *event, bool *done, struct lw_error *error)
{
    (void)device, (void)event, (void)error;
    *done = true;
    return true;
}

static bool prepare(void *device, const struct lw_op *op, void *queue, void **prepared,
                    size_t *scratch_bytes, struct lw_error *error)
{
    (void)queue;
    const struct cpu *cpu = device;
    struct cpu_work *work = cpu_work_create(op, cpu->threads, error);
    if (!work)
        return false;
    *prepared = work;
    *scratch_bytes = work->scratch_bytes;
    return true;
}

static void unprepare(void *device, void *prepared)
{
    (void)device;
    struct cpu_work *work = prepared;
    work->destroy(work);
}

static bool submit(void *device, void *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct cpu *cpu = device;
    const struct cpu_work *work = prepared;
    if (!lw_host_check_room(work->transient_bytes, work->library, error))
        return false;
    struct cpu_call call = {.scratch = bindings->scratch ? bindings->scratch->host : NULL,
                            .first_iteration = bindings->first_iteration,
                            .end_iteration = bindings->end_iteration,
                            .iterations = bindings->iterations};
    for (size_t i = 0; i < work->op->input_count; i++)
        call.inputs[i] = bindings->inputs[i]->host;
    for (size_t i = 0; i < lw_op_output_count(work->op); i++)
        call.outputs[i] = bindings->outputs[i]->host;
    work->run(work, cpu->pool, &call);
    return true;
}

static bool can_run(const struct lw_device_info *info, const struct lw_op *op,
                    struct lw_arena *arena, struct lw_error *error)
{
    (void)info, (void)arena;
    const struct cpu_op_kind *kind = cpu_op_kind(op->kind);
    return !kind->find_library || kind->find_library(error);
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
    .queue_drain = drain,
    .event_create = create_event,
    .event_destroy = destroy_event,
    .event_record = record_event,
    .queue_wait = wait_for_event,
    .event_poll = poll_event,
    .has_op = cpu_has_op,
    .prepare = prepare,
    .unprepare = unprepare,
    .submit = submit,
    .can_run = can_run,
    .can_fuse = cpu_can_fuse,
    .clock_create = create_event,
    .clock_interval = measure_interval,
};
