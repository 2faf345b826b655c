#include "run/runtime.h"

#include <string.h>

enum {
    LARGEST_MARGIN = 512 << 20,
    MARGIN_SHARE = 16,
};

void lw_machine_init(struct lw_machine *machine, const struct lw_plan *plan, struct lw_pool *pool)
{
    const struct lw_program *program = &plan->program;
    struct lw_arena *arena = program->arena;
    *machine = (struct lw_machine){
        .plan = plan,
        .pool = pool,
        .held = LW_NEW_ARRAY(arena, struct lw_resource_state, program->resources.count),
        .equipment = LW_NEW_ARRAY(arena, struct lw_instruction_state, program->instructions.count),
        .memory = lw_arena_alloc(arena, plan->allotments.count, sizeof *machine->memory)};
    lw_timing_open(&machine->timing, program, plan->options.traced);
    LW_EACH (resource, program->resources)
        if ((*resource)->kind == LW_RESOURCE_DEVICE)
            LW_PUSH(arena, machine->devices, *resource);
    LW_EACH (instruction, program->instructions)
        if ((*instruction)->library)
            LW_PUSH(arena, machine->held[(*instruction)->library->index].plans, *instruction);
}

struct lw_device *lw_machine_device(const struct lw_machine *machine,
                                    const struct lw_resource *resource)
{
    return resource ? machine->held[resource->device->index].device : NULL;
}

struct lw_lane *lw_machine_lane(struct lw_machine *machine, const struct lw_resource *device,
                                size_t slot)
{
    return &machine->held[device->index].lanes[slot];
}

struct lw_memory *lw_machine_memory(struct lw_machine *machine, const struct lw_value *value,
                                    size_t slot)
{
    bool one_a_slot = value->lifetime == LW_LIFETIME_LOCAL && value->maker->step->loop;
    return &machine->memory[value->allotment][one_a_slot ? slot : 0];
}

static struct lw_device *device_of(const struct lw_machine *machine,
                                   const struct lw_allotment *allotment)
{
    return lw_machine_device(machine, allotment->buffer ? allotment->buffer : allotment->pinned_by);
}

// Memory that is too small for a group is replaced. It cannot hold a value that the loop needs.
static bool allocate(struct lw_machine *machine, size_t index, int64_t copies,
                     struct lw_memory *memory, struct lw_error *error)
{
    const struct lw_allotment *allotment = &machine->plan->allotments.items[index];
    size_t bytes = allotment->bytes * (size_t)copies;
    if (allotment->is_lent)
        return true;
    if (memory->bytes < bytes)
        lw_memory_free(device_of(machine, allotment), memory);
    enum lw_memory_kind kind = !allotment->buffer           ? LW_MEMORY_PINNED
                               : allotment->buffer->managed ? LW_MEMORY_MANAGED
                                                            : LW_MEMORY_DEVICE;
    return memory->handle || memory->host ||
           lw_memory_alloc(device_of(machine, allotment), kind, bytes, memory, error);
}

static void free_allotment(struct lw_machine *machine, size_t index, size_t first_slot)
{
    const struct lw_allotment *allotment = &machine->plan->allotments.items[index];
    for (size_t slot = first_slot; slot < LW_MAX_SLOTS && !allotment->is_lent; slot++)
        lw_memory_free(device_of(machine, allotment), &machine->memory[index][slot]);
}

static bool open_lane(struct lw_device *device, struct lw_lane *lane, struct lw_error *error)
{
    return (lane->queue || lw_queue_create(device, &lane->queue, error)) &&
           (lane->done || lw_event_create(device, &lane->done, error)) &&
           (lane->state || lw_event_create(device, &lane->state, error));
}

static bool make_watch(struct lw_machine *machine, const struct lw_instruction *instruction,
                       size_t slot, struct lw_error *error)
{
    struct lw_stopwatch *watch = &machine->equipment[instruction->position].watches[slot];
    struct lw_device *device = lw_machine_device(machine, instruction->device);
    if (instruction->action != LW_ACTION_COMPUTE || !device || (slot > 0 && !machine->timing.trace))
        return true;
    return (watch->start || lw_clock_create(device, &watch->start, error)) &&
           (watch->stop || lw_clock_create(device, &watch->stop, error));
}

static bool prepare(struct lw_machine *machine, const struct lw_instruction *instruction,
                    size_t slot, struct lw_error *error)
{
    struct lw_instruction_state *equipment = &machine->equipment[instruction->position];
    if (instruction->action != LW_ACTION_COMPUTE)
        return true;
    bool is_empty = lw_instruction_bytes(instruction) == 0;
    if (!instruction->device) {
        if (instruction->op.kind != LW_OP_MAP)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "internal error: only a map runs on the host");
        if (!equipment->evaluator && !is_empty)
            equipment->evaluator = lw_evaluator_create(&instruction->op, error);
        return equipment->evaluator || is_empty;
    }
    struct lw_device *device = lw_machine_device(machine, instruction->device);
    struct lw_lane *lane = lw_machine_lane(machine, instruction->device, slot);
    if (machine->plan->bindings[instruction->device->index]->choice.info.is_synchronous)
        equipment->prepared[slot] = equipment->prepared[0];
    return open_lane(device, lane, error) && (equipment->prepared[slot] || is_empty ||
                                              lw_op_prepare(device, &instruction->op, lane->queue,
                                                            &equipment->prepared[slot], error));
}

static void unprepare(struct lw_machine *machine, const struct lw_instruction *instruction,
                      size_t first_slot)
{
    struct lw_instruction_state *equipment = &machine->equipment[instruction->position];
    struct lw_device *device = lw_machine_device(machine, instruction->device);
    for (size_t slot = LW_MAX_SLOTS; slot-- > first_slot;) {
        if (slot == 0 || equipment->prepared[slot] != equipment->prepared[0])
            lw_op_unprepare(device, equipment->prepared[slot]);
        lw_event_destroy(device, equipment->watches[slot].stop);
        lw_event_destroy(device, equipment->watches[slot].start);
        equipment->prepared[slot] = NULL;
        equipment->watches[slot] = (struct lw_stopwatch){0};
    }
    if (first_slot == 0) {
        lw_evaluator_destroy(equipment->evaluator);
        equipment->evaluator = NULL;
    }
}

bool lw_machine_copy(struct lw_machine *machine, const struct lw_resource *on,
                     enum lw_copy direction, const struct lw_memory *into,
                     const struct lw_memory *from, size_t bytes, struct lw_error *error)
{
    struct lw_device *device = lw_machine_device(machine, on);
    struct lw_queue *queue = lw_machine_lane(machine, on, 0)->queue;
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

static bool fill_table(struct lw_machine *machine, const struct lw_instruction *instruction,
                       size_t slot, struct lw_error *error)
{
    if (instruction->action != LW_ACTION_RESERVE || !instruction->contents || slot > 0 ||
        instruction->output->bytes == 0)
        return true;
    const struct lw_memory *memory = lw_machine_memory(machine, instruction->output, 0);
    struct lw_memory table = {.host = (void *)instruction->contents,
                              .bytes = instruction->output->bytes};
    if (instruction->device)
        return lw_machine_copy(machine, instruction->device, LW_COPY_TO_DEVICE, memory, &table,
                               table.bytes, error);
    memcpy(memory->host, table.host, table.bytes);
    return true;
}

bool lw_machine_prepare(struct lw_machine *machine, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error)
{
    LW_EACH_OUTPUT (output, instruction)
        if (!allocate(machine, (*output)->allotment, (*output)->is_grouped ? machine->grouped : 1,
                      lw_machine_memory(machine, *output, slot), error))
            return false;
    return prepare(machine, instruction, slot, error) &&
           make_watch(machine, instruction, slot, error) &&
           fill_table(machine, instruction, slot, error);
}

static void free_value(struct lw_machine *machine, const struct lw_value *value,
                       const struct lw_step *after, size_t first_slot)
{
    size_t count = value->readers.count;
    bool stays = value->buffer ||
                 (count > 0 && value->readers.items[count - 1]->position >= after->end_position);
    free_allotment(machine, value->allotment, first_slot == 0 && stays ? 1 : first_slot);
}

static void discard_recordings(struct lw_machine *machine, const struct lw_instruction *first)
{
    struct lw_batch *batches = machine->equipment[first->position].batches;
    for (size_t slot = 0; slot < LW_MAX_SLOTS; slot++) {
        lw_recording_destroy(lw_machine_device(machine, first->device), batches[slot].recording);
        batches[slot] = (struct lw_batch){0};
    }
}

void lw_machine_unprepare(struct lw_machine *machine, const struct lw_step *step, size_t first_slot)
{
    lw_instruction_list instructions = lw_step_instructions(&machine->plan->program, step);
    LW_EACH (instruction, instructions)
        discard_recordings(machine, *instruction);
    LW_EACH (item, instructions) {
        const struct lw_instruction *instruction = *item;
        unprepare(machine, instruction, first_slot == 0 && instruction->library ? 1 : first_slot);
        LW_EACH_OUTPUT (output, instruction)
            free_value(machine, *output, step, first_slot);
        for (size_t i = 0; i < instruction->input_count; i++)
            free_value(machine, instruction->inputs[i], step, first_slot);
    }
}

void lw_machine_regroup(struct lw_machine *machine, const struct lw_step *loop, int64_t count)
{
    machine->grouped = count;
    if (loop->most_grouped == 1)
        return;
    lw_instruction_list instructions = lw_step_instructions(&machine->plan->program, loop);
    LW_EACH (item, instructions) {
        struct lw_instruction *instruction = *item;
        unprepare(machine, instruction, 0);
        LW_EACH_OUTPUT (output, instruction)
            if ((*output)->lifetime == LW_LIFETIME_LOCAL)
                free_allotment(machine, (*output)->allotment, 0);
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

static size_t limit_of(const struct lw_machine *machine, const struct lw_resource *device)
{
    size_t asked = device->request.memory_limit;
    size_t host = lw_lives_on_host(machine->plan, device) ? machine->host_limit : 0;
    return host && (!asked || host < asked) ? host : asked;
}

static bool open_device(struct lw_machine *machine, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *held = &machine->held[resource->index];
    const struct lw_binding *binding = machine->plan->bindings[resource->index];
    if (!binding->found) {
        *error = binding->error;
        return false;
    }
    held->acquired =
        lw_device_open(machine->device_cache, &binding->choice, limit_of(machine, resource),
                       &machine->live, &held->device, error);
    if (held->acquired)
        lw_device_listen(held->device, &machine->listener);
    size_t margin = machine->keeps_margin ? lw_margin_of(machine->plan, resource) : 0;
    return held->acquired && lw_device_hold_back(held->device, margin, error) &&
           open_lane(held->device, &held->lanes[0], error) &&
           (!machine->timing.trace || lw_stopwatch_set(held, error));
}

static bool close_device(struct lw_resource_state *held, struct lw_error *error)
{
    struct lw_device *device = held->device;
    for (struct lw_lane *lane = held->lanes; lane < held->lanes + LW_MAX_SLOTS; lane++) {
        lw_event_destroy(device, lane->state);
        lw_event_destroy(device, lane->done);
        lw_queue_destroy(device, lane->queue);
        *lane = (struct lw_lane){0};
    }
    lw_event_destroy(device, held->origin);
    held->origin = NULL;
    held->device = NULL;
    return lw_device_close(device, error);
}

static void close_library(struct lw_machine *machine, const struct lw_resource_state *held)
{
    LW_EACH (instruction, held->plans)
        unprepare(machine, *instruction, 0);
}

static bool open_library(struct lw_machine *machine, const struct lw_resource_state *held,
                         struct lw_error *error)
{
    LW_EACH (instruction, held->plans) {
        if (!prepare(machine, *instruction, 0, error)) {
            close_library(machine, held);
            return false;
        }
    }
    return true;
}

bool lw_machine_acquire(struct lw_machine *machine, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *held = &machine->held[resource->index];
    bool whole = false;
    switch (resource->kind) {
    case LW_RESOURCE_DEVICE:
        whole = open_device(machine, resource, error);
        break;
    case LW_RESOURCE_LIBRARY:
        whole = held->acquired = open_library(machine, held, error);
        break;
    case LW_RESOURCE_BUFFER:
        whole = held->acquired =
            !machine->plan->allotments.items[resource->allotment].is_needed ||
            allocate(machine, resource->allotment, 1, machine->memory[resource->allotment], error);
        break;
    }
    held->was_acquired = held->acquired;
    return whole;
}

bool lw_machine_release(struct lw_machine *machine, const struct lw_resource *resource,
                        struct lw_error *error)
{
    struct lw_resource_state *held = &machine->held[resource->index];
    held->acquired = false;
    if (resource->kind == LW_RESOURCE_DEVICE)
        return close_device(held, error);
    if (resource->kind == LW_RESOURCE_LIBRARY) {
        close_library(machine, held);
        return true;
    }
    size_t index = resource->allotment;
    do {
        free_allotment(machine, index, 0);
        index = machine->plan->allotments.items[index].next;
    } while (index);
    return true;
}
