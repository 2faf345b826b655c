#include "run/runtime.h"

#include <string.h>

enum {
    LARGEST_MARGIN = 512 << 20,
    MARGIN_SHARE = 16,
};

void lw_runtime_init(struct lw_runtime *runtime, const struct lw_plan *plan, struct lw_pool *pool)
{
    const struct lw_program *program = &plan->program;
    struct lw_arena *arena = program->arena;
    *runtime = (struct lw_runtime){
        .plan = plan,
        .pool = pool,
        .resources = LW_NEW_ARRAY(arena, struct lw_resource_state, program->resources.count),
        .instructions =
            LW_NEW_ARRAY(arena, struct lw_instruction_state, program->instructions.count),
        .memory = lw_arena_alloc(arena, plan->allocations.count, sizeof *runtime->memory)};
    lw_timing_open(&runtime->timing, program, plan->options.traced);
    LW_EACH (resource, program->resources)
        if ((*resource)->kind == LW_RESOURCE_DEVICE)
            LW_PUSH(arena, runtime->devices, *resource);
    LW_EACH (instruction, program->instructions)
        if ((*instruction)->library)
            LW_PUSH(arena, runtime->resources[(*instruction)->library->index].plans, *instruction);
}

struct lw_device *lw_runtime_device(const struct lw_runtime *runtime,
                                    const struct lw_resource *resource)
{
    return resource ? runtime->resources[resource->device->index].device : NULL;
}

struct lw_slot_queue *lw_runtime_queue(struct lw_runtime *runtime, const struct lw_resource *device,
                                       size_t slot)
{
    return &runtime->resources[device->index].queues[slot];
}

struct lw_memory *lw_runtime_memory(struct lw_runtime *runtime, const struct lw_value *value,
                                    size_t slot)
{
    bool one_a_slot = value->lifetime == LW_LIFETIME_LOCAL && value->maker->step->loop;
    return &runtime->memory[value->allocation][one_a_slot ? slot : 0];
}

static struct lw_device *device_of(const struct lw_runtime *runtime,
                                   const struct lw_allocation *allocation)
{
    return lw_runtime_device(runtime,
                             allocation->buffer ? allocation->buffer : allocation->pinned_by);
}

// Memory that is too small for a group is replaced. It cannot hold a value that the loop needs.
static bool allocate(struct lw_runtime *runtime, size_t index, int64_t copies,
                     struct lw_memory *memory, struct lw_error *error)
{
    const struct lw_allocation *allocation = &runtime->plan->allocations.items[index];
    size_t bytes = allocation->bytes * (size_t)copies;
    if (allocation->is_lent)
        return true;
    if (memory->bytes < bytes)
        lw_memory_free(device_of(runtime, allocation), memory);
    enum lw_memory_kind kind = !allocation->buffer           ? LW_MEMORY_PINNED
                               : allocation->buffer->managed ? LW_MEMORY_MANAGED
                                                             : LW_MEMORY_DEVICE;
    return memory->handle || memory->host ||
           lw_memory_alloc(device_of(runtime, allocation), kind, bytes, memory, error);
}

static void free_allocation(struct lw_runtime *runtime, size_t index, size_t first_slot)
{
    const struct lw_allocation *allocation = &runtime->plan->allocations.items[index];
    for (size_t slot = first_slot; slot < LW_MAX_SLOTS && !allocation->is_lent; slot++)
        lw_memory_free(device_of(runtime, allocation), &runtime->memory[index][slot]);
}

static bool open_queue(struct lw_device *device, struct lw_slot_queue *queue,
                       struct lw_error *error)
{
    return (queue->handle || lw_queue_create(device, &queue->handle, error)) &&
           (queue->done || lw_event_create(device, &queue->done, error)) &&
           (queue->state || lw_event_create(device, &queue->state, error));
}

static bool make_watch(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                       size_t slot, struct lw_error *error)
{
    struct lw_stopwatch *watch = &runtime->instructions[instruction->position].watches[slot];
    struct lw_device *device = lw_runtime_device(runtime, instruction->device);
    if (instruction->action != LW_ACTION_COMPUTE || !device || (slot > 0 && !runtime->timing.trace))
        return true;
    return (watch->start || lw_clock_create(device, &watch->start, error)) &&
           (watch->stop || lw_clock_create(device, &watch->stop, error));
}

static bool prepare(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                    size_t slot, struct lw_error *error)
{
    struct lw_instruction_state *state = &runtime->instructions[instruction->position];
    if (instruction->action != LW_ACTION_COMPUTE)
        return true;
    bool is_empty = lw_instruction_bytes(instruction) == 0;
    if (!instruction->device) {
        if (instruction->op.kind != LW_OP_MAP)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "internal error: only a map runs on the host");
        if (!state->evaluator && !is_empty)
            state->evaluator = lw_evaluator_create(&instruction->op, error);
        return state->evaluator || is_empty;
    }
    struct lw_device *device = lw_runtime_device(runtime, instruction->device);
    struct lw_slot_queue *queue = lw_runtime_queue(runtime, instruction->device, slot);
    if (runtime->plan->bindings[instruction->device->index]->choice.info.is_synchronous)
        state->prepared[slot] = state->prepared[0];
    return open_queue(device, queue, error) &&
           (state->prepared[slot] || is_empty ||
            lw_op_prepare(device, &instruction->op, queue->handle, &state->prepared[slot], error));
}

static void unprepare(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                      size_t first_slot)
{
    struct lw_instruction_state *state = &runtime->instructions[instruction->position];
    struct lw_device *device = lw_runtime_device(runtime, instruction->device);
    for (size_t slot = LW_MAX_SLOTS; slot-- > first_slot;) {
        if (slot == 0 || state->prepared[slot] != state->prepared[0])
            lw_op_unprepare(device, state->prepared[slot]);
        lw_event_destroy(device, state->watches[slot].stop);
        lw_event_destroy(device, state->watches[slot].start);
        state->prepared[slot] = NULL;
        state->watches[slot] = (struct lw_stopwatch){0};
    }
    if (first_slot == 0) {
        lw_evaluator_destroy(state->evaluator);
        state->evaluator = NULL;
    }
}

bool lw_runtime_copy(struct lw_runtime *runtime, const struct lw_resource *on,
                     enum lw_copy direction, const struct lw_memory *into,
                     const struct lw_memory *from, size_t bytes, struct lw_error *error)
{
    struct lw_device *device = lw_runtime_device(runtime, on);
    struct lw_queue *queue = lw_runtime_queue(runtime, on, 0)->handle;
    struct lw_view view = lw_view_dense(LW_U8, &(struct lw_shape){1, {(int64_t)bytes}});
    struct lw_op copy = {LW_OP_COPY, view, &view, 1, .iterations = 1, .copy = direction};
    struct lw_bindings bindings = {{into}, {from}, .iterations = 1};
    struct lw_prepared *prepared = NULL;
    if (!lw_op_prepare(device, &copy, queue, &prepared, error))
        return false;
    bool queued = lw_op_submit(device, prepared, &bindings, error);
    struct lw_error second;
    bool done = lw_queue_drain(device, queue, queued ? error : &second);
    lw_op_unprepare(device, prepared);
    return queued && done;
}

static bool fill_table(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                       size_t slot, struct lw_error *error)
{
    if (instruction->action != LW_ACTION_RESERVE || !instruction->contents || slot > 0 ||
        instruction->output->bytes == 0)
        return true;
    const struct lw_memory *memory = lw_runtime_memory(runtime, instruction->output, 0);
    struct lw_memory table = {.host = (void *)instruction->contents,
                              .bytes = instruction->output->bytes};
    if (instruction->device)
        return lw_runtime_copy(runtime, instruction->device, LW_COPY_TO_DEVICE, memory, &table,
                               table.bytes, error);
    memcpy(memory->host, table.host, table.bytes);
    return true;
}

bool lw_runtime_prepare(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error)
{
    LW_EACH_OUTPUT (output, instruction)
        if (!allocate(runtime, (*output)->allocation, (*output)->is_grouped ? runtime->grouped : 1,
                      lw_runtime_memory(runtime, *output, slot), error))
            return false;
    return prepare(runtime, instruction, slot, error) &&
           make_watch(runtime, instruction, slot, error) &&
           fill_table(runtime, instruction, slot, error);
}

static void free_value(struct lw_runtime *runtime, const struct lw_value *value,
                       const struct lw_step *after, size_t first_slot)
{
    size_t count = value->readers.count;
    bool stays = value->buffer ||
                 (count > 0 && value->readers.items[count - 1]->position >= after->end_position);
    free_allocation(runtime, value->allocation, first_slot == 0 && stays ? 1 : first_slot);
}

static void discard_recordings(struct lw_runtime *runtime, const struct lw_instruction *first)
{
    struct lw_slot_recording *recordings = runtime->instructions[first->position].recordings;
    for (size_t slot = 0; slot < LW_MAX_SLOTS; slot++) {
        lw_recording_destroy(lw_runtime_device(runtime, first->device), recordings[slot].recording);
        recordings[slot] = (struct lw_slot_recording){0};
    }
}

void lw_runtime_unprepare(struct lw_runtime *runtime, const struct lw_step *step, size_t first_slot)
{
    lw_instruction_list instructions = lw_step_instructions(&runtime->plan->program, step);
    LW_EACH (instruction, instructions)
        discard_recordings(runtime, *instruction);
    LW_EACH (item, instructions) {
        const struct lw_instruction *instruction = *item;
        unprepare(runtime, instruction, first_slot == 0 && instruction->library ? 1 : first_slot);
        LW_EACH_OUTPUT (output, instruction)
            free_value(runtime, *output, step, first_slot);
        for (size_t i = 0; i < instruction->input_count; i++)
            free_value(runtime, instruction->inputs[i], step, first_slot);
    }
}

void lw_runtime_regroup(struct lw_runtime *runtime, const struct lw_step *loop, int64_t count)
{
    runtime->grouped = count;
    if (loop->most_grouped == 1)
        return;
    lw_instruction_list instructions = lw_step_instructions(&runtime->plan->program, loop);
    LW_EACH (item, instructions) {
        struct lw_instruction *instruction = *item;
        unprepare(runtime, instruction, 0);
        LW_EACH_OUTPUT (output, instruction)
            if ((*output)->lifetime == LW_LIFETIME_LOCAL)
                free_allocation(runtime, (*output)->allocation, 0);
        lw_group_resize(instruction, count);
    }
}

bool lw_lives_on_host(const struct lw_plan *plan, const struct lw_resource *device)
{
    const struct lw_binding *binding = plan->bindings[device->index];
    return binding->found &&
           (binding->choice.info.shares_host_memory || binding->choice.info.is_processor);
}

size_t lw_margin_of(const struct lw_plan *plan, const struct lw_resource *device)
{
    size_t share = lw_plan_memory_allowed(plan, device) / MARGIN_SHARE;
    return lw_lives_on_host(plan, device) ? 0 : MIN(share, (size_t)LARGEST_MARGIN);
}

static size_t limit_of(const struct lw_runtime *runtime, const struct lw_resource *device)
{
    size_t asked = device->request.memory_limit;
    size_t host = lw_lives_on_host(runtime->plan, device) ? runtime->host_limit : 0;
    return host && (!asked || host < asked) ? host : asked;
}

static bool open_device(struct lw_runtime *runtime, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *state = &runtime->resources[resource->index];
    const struct lw_binding *binding = runtime->plan->bindings[resource->index];
    if (!binding->found) {
        *error = binding->error;
        return false;
    }
    state->acquired =
        lw_device_open(runtime->device_cache, &binding->choice, limit_of(runtime, resource),
                       &runtime->live, &state->device, error);
    if (state->acquired)
        lw_device_listen(state->device, &runtime->listener);
    size_t margin = runtime->keeps_margin ? lw_margin_of(runtime->plan, resource) : 0;
    return state->acquired && lw_device_hold_back(state->device, margin, error) &&
           open_queue(state->device, &state->queues[0], error) &&
           (!runtime->timing.trace || lw_stopwatch_calibrate(state, error));
}

static bool close_device(struct lw_resource_state *state, struct lw_error *error)
{
    struct lw_device *device = state->device;
    for (struct lw_slot_queue *queue = state->queues; queue < state->queues + LW_MAX_SLOTS;
         queue++) {
        lw_event_destroy(device, queue->state);
        lw_event_destroy(device, queue->done);
        lw_queue_destroy(device, queue->handle);
        *queue = (struct lw_slot_queue){0};
    }
    lw_event_destroy(device, state->origin);
    state->origin = NULL;
    state->device = NULL;
    return lw_device_close(device, error);
}

static void close_library(struct lw_runtime *runtime, const struct lw_resource_state *state)
{
    LW_EACH (instruction, state->plans)
        unprepare(runtime, *instruction, 0);
}

static bool open_library(struct lw_runtime *runtime, const struct lw_resource_state *state,
                         struct lw_error *error)
{
    LW_EACH (instruction, state->plans) {
        if (!prepare(runtime, *instruction, 0, error)) {
            close_library(runtime, state);
            return false;
        }
    }
    return true;
}

bool lw_runtime_acquire(struct lw_runtime *runtime, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *state = &runtime->resources[resource->index];
    bool whole = false;
    switch (resource->kind) {
    case LW_RESOURCE_DEVICE:
        whole = open_device(runtime, resource, error);
        break;
    case LW_RESOURCE_LIBRARY:
        whole = state->acquired = open_library(runtime, state, error);
        break;
    case LW_RESOURCE_BUFFER:
        whole = state->acquired =
            !runtime->plan->allocations.items[resource->allocation].is_needed ||
            allocate(runtime, resource->allocation, 1, runtime->memory[resource->allocation],
                     error);
        break;
    }
    state->was_acquired = state->acquired;
    return whole;
}

bool lw_runtime_release(struct lw_runtime *runtime, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *state = &runtime->resources[resource->index];
    state->acquired = false;
    if (resource->kind == LW_RESOURCE_DEVICE)
        return close_device(state, error);
    if (resource->kind == LW_RESOURCE_LIBRARY) {
        close_library(runtime, state);
        return true;
    }
    size_t index = resource->allocation;
    do {
        free_allocation(runtime, index, 0);
        index = runtime->plan->allocations.items[index].next;
    } while (index);
    return true;
}
