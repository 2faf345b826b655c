#include "run/endpoint.h"

#include <inttypes.h>
#include <string.h>

#include "os/resources.h"
#include "os/thread.h"

// How long after a block the run spins for the next, and how often a full Output checks whether
// the run is ending.
static const double spin_seconds = 2e-3;
static const double poll_seconds = 20e-3;

static struct lw_block *grow(struct lw_endpoint *endpoint, struct lw_error *error)
{
    struct lw_block *block = lw_ring_grow(endpoint->ring, endpoint->device, LW_MEMORY_PINNED,
                                          endpoint->value->bytes, error);
    endpoint->block_count += block != NULL;
    return block;
}

static void occupy(struct lw_endpoint *endpoint, size_t slot, struct lw_block *block)
{
    endpoint->in_slot[slot] = block;
    *lw_runtime_memory(&endpoint->executor->runtime, endpoint->value, slot) = block->memory;
}

// An Output that is given copies makes its blocks later, as it needs them.
static bool reserve(void *state, size_t slot, struct lw_error *error)
{
    struct lw_endpoint *endpoint = state;
    const struct lw_runtime *runtime = &endpoint->executor->runtime;
    endpoint->has_begun = true;
    if (!endpoint->shares_blocks)
        return true;
    endpoint->device = lw_runtime_device(
        runtime, runtime->plan->allocations.items[endpoint->value->allocation].pinned_by);
    endpoint->spins = endpoint->device && lw_core_count() > 1;
    while (endpoint->block_count <= endpoint->connection->depth + (int64_t)slot) {
        struct lw_block *block = grow(endpoint, error);
        if (!block)
            return false;
        if (endpoint->is_input || endpoint->in_slot[slot])
            lw_block_release(block);
        else
            occupy(endpoint, slot, block);
    }
    return true;
}

// Takes an Input's next full block, or an Output's next free one.
static enum lw_ring_status take(struct lw_endpoint *endpoint, double seconds,
                                struct lw_block **block)
{
    struct lw_wait wait = {seconds > 0 ? lw_clock_seconds() + seconds : 0,
                           endpoint->spins ? endpoint->latest + spin_seconds : 0};
    enum lw_ring_status status =
        lw_ring_take(endpoint->ring, endpoint->is_input ? LW_CONSUMER : LW_PRODUCER, wait, block);
    if (*block && endpoint->spins)
        endpoint->latest = lw_clock_seconds();
    return status;
}

static bool await_block(void *state, size_t slot, double seconds, int64_t *got)
{
    struct lw_endpoint *input = state;
    struct lw_block *block = input->in_slot[slot];
    if (!block && take(input, seconds, &block) == LW_RING_TIMEOUT)
        return false;
    if (block)
        occupy(input, slot, block);
    *got = block != NULL;
    return true;
}

static void release_block(void *state, size_t slot)
{
    struct lw_endpoint *input = state;
    lw_block_release(input->in_slot[slot]);
    input->in_slot[slot] = NULL;
}

static int64_t end_ring(void *state)
{
    struct lw_endpoint *endpoint = state;
    lw_ring_end(endpoint->ring);
    struct lw_ring_counts counts = lw_ring_counts(endpoint->ring);
    return counts.sent - counts.dropped;
}

static bool is_loop_ending(const struct lw_endpoint *output)
{
    LW_EACH (input, output->all)
        if (input->is_input && lw_step_within(output->step, input->step->loop) &&
            lw_ring_counts(input->ring).has_ended)
            return true;
    return lw_is_stopping(output->executor);
}

// A full Output grows once its loop is ending, so that the run can end without the program's help.
static struct lw_block *await_room(struct lw_endpoint *output, struct lw_error *error)
{
    struct lw_block *block = NULL;
    if (take(output, 0, &block) == LW_RING_OK)
        return block;
    while (!block && output->block_count >= output->connection->depth && !is_loop_ending(output)) {
        output->is_full = true;
        take(output, poll_seconds, &block);
    }
    output->is_full = false;
    return block ? block : grow(output, error);
}

// If the item is a slot's block, that is sent and the slot gets a free one. Any other is copied.
static bool write_block(void *state, int64_t first, int64_t count, const void *from,
                        struct lw_error *error)
{
    (void)count; // a sink with no `accepted` is given one item at a time
    struct lw_endpoint *output = state;
    struct lw_block *empty = await_room(output, error);
    if (!empty)
        return false;
    size_t slot = 0;
    while (slot < LW_MAX_SLOTS &&
           !(output->in_slot[slot] && output->in_slot[slot]->memory.host == from))
        slot++;
    struct lw_block *full = slot < LW_MAX_SLOTS ? output->in_slot[slot] : empty;
    if (full == empty)
        memcpy(full->memory.host, from, output->value->bytes);
    else
        occupy(output, slot, empty);
    full->iteration = first;
    return lw_block_send(full);
}

static void destroy(void *context)
{
    struct lw_endpoint *endpoint = context;
    for (size_t slot = 0; slot < LW_MAX_SLOTS; slot++)
        release_block(endpoint, slot);
    lw_ring_destroy(endpoint->ring);
}

static void open_endpoint(struct lw_endpoint *endpoint, struct lw_executor *executor,
                          struct lw_instruction *instruction, struct lw_endpoints all)
{
    static const struct lw_lender lender = {reserve, await_block, release_block, end_ring};
    bool is_input = instruction->action == LW_ACTION_READ;
    const struct lw_value *value = is_input ? instruction->output : instruction->inputs[0];
    *endpoint = (struct lw_endpoint){
        .id = instruction->step->id,
        .connection = lw_instruction_connection(instruction),
        .is_input = is_input,
        .ring = lw_ring_create(LW_RING_BLOCK),
        .executor = executor,
        .all = all,
        .step = instruction->step,
        .value = value,
        .shares_blocks =
            is_input || (lw_value_is_lent(value) && !lw_instruction_connection(value->maker))};
    if (!endpoint->ring)
        lw_arena_give_up(executor->plan->program.arena);
    lw_arena_defer(executor->plan->program.arena, destroy, endpoint);
    struct lw_stream *stream = &executor->streams.at[instruction->position];
    stream->lender = &lender;
    stream->state = endpoint;
    stream->is_open = true;
    if (!is_input)
        instruction->sink.write = write_block;
}

struct lw_endpoints lw_endpoints_create(struct lw_executor *executor)
{
    const struct lw_program *program = &executor->plan->program;
    size_t count = 0;
    LW_EACH (instruction, program->instructions)
        count += lw_instruction_connection(*instruction) != NULL;
    struct lw_endpoints all = {LW_NEW_ARRAY(program->arena, struct lw_endpoint, count), count};
    struct lw_endpoint *next = all.items;
    LW_EACH (instruction, program->instructions)
        if (lw_instruction_connection(*instruction))
            open_endpoint(next++, executor, *instruction, all);
    return all;
}

void lw_endpoint_finish(struct lw_endpoint *endpoint, int64_t iterations)
{
    int64_t unused = end_ring(endpoint) - iterations;
    if (!endpoint->is_input || unused <= 0)
        return;
    struct lw_error warning;
    lw_error_set(&warning, LW_CODE_END_OF_FILE,
                 "%" PRId64 " pushed block%s not used, since the loop had ended", unused,
                 unused == 1 ? " was" : "s were");
    lw_ledger_warn(&endpoint->executor->ledger, endpoint->step, &warning);
}
