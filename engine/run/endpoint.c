#include "run/endpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/host_limits.h"

// How long after a block the run waits busily for the next, and how often a full Output looks
// whether the run is ending.
static const double busy_seconds = 2e-3;
static const double poll_seconds = 20e-3;

struct lw_owned_block {
    struct lw_block block;
    struct lw_owned_block *older;
};

static void destroy(void *context)
{
    struct lw_connector *connector = context;
    while (connector->blocks) {
        struct lw_owned_block *owned = connector->blocks;
        connector->blocks = owned->older;
        lw_lasting_free(connector->device, &owned->block.memory);
        free(owned);
    }
    lw_exchange_close(&connector->exchange);
}

struct lw_connectors lw_connectors_create(struct lw_machine *machine)
{
    const struct lw_program *program = &machine->plan->program;
    size_t count = 0;
    LW_EACH (item, program->instructions)
        count += lw_instruction_connection(*item) != NULL;
    struct lw_connectors all = {LW_NEW_ARRAY(program->arena, struct lw_connector, count), 0};
    LW_EACH (item, program->instructions) {
        const struct lw_instruction *instruction = *item;
        if (!lw_instruction_connection(instruction))
            continue;
        bool is_input = instruction->action == LW_ACTION_READ;
        const struct lw_value *value = is_input ? instruction->output : instruction->inputs[0];
        struct lw_connector *connector = &all.items[all.count++];
        *connector = (struct lw_connector){
            .id = instruction->step->id,
            .connection = lw_instruction_connection(instruction),
            .is_input = is_input,
            .instruction = instruction,
            .value = value,
            .machine = machine,
            .is_lent =
                is_input || (lw_value_is_lent(value) && !lw_instruction_connection(value->maker))};
        lw_exchange_open(&connector->exchange);
        lw_arena_defer(program->arena, destroy, connector);
    }
    return all;
}

struct lw_connectors lw_connectors_of(struct lw_connectors all, const struct lw_step *step)
{
    struct lw_connectors own = {all.items, 0};
    LW_EACH (connector, all) {
        own.items += connector->instruction->position < step->first_position;
        own.count += lw_step_within(connector->instruction->step, step);
    }
    return own;
}

static struct lw_block *make_block(struct lw_connector *connector, struct lw_error *error)
{
    struct lw_owned_block *owned = calloc(1, sizeof *owned);
    if (!(owned || lw_fail_memory(error)) ||
        !lw_lasting_alloc(connector->device, connector->value->bytes, &owned->block.memory,
                          error)) {
        free(owned);
        return NULL;
    }
    owned->older = connector->blocks;
    connector->blocks = owned;
    connector->block_count++;
    return &owned->block;
}

static void occupy(struct lw_connector *connector, size_t slot, struct lw_block *block)
{
    connector->in_slot[slot] = block;
    *lw_machine_memory(connector->machine, connector->value, slot) = block->memory;
}

// The blocks of an Output that is given copies are made as they are needed.
bool lw_connector_equip(struct lw_connector *connector, size_t slot, struct lw_error *error)
{
    connector->has_begun = true;
    if (!connector->is_lent)
        return true;
    const struct lw_machine *machine = connector->machine;
    connector->device = lw_machine_device(
        machine, machine->plan->allotments.items[connector->value->allotment].pinned_by);
    connector->is_pinned = connector->device && lw_core_count() > 1;
    while (connector->block_count <= connector->connection->depth + (int64_t)slot) {
        struct lw_block *block = make_block(connector, error);
        if (!block)
            return false;
        if (connector->is_input || connector->in_slot[slot])
            lw_exchange_put(&connector->exchange, LW_EMPTY, block);
        else
            occupy(connector, slot, block);
    }
    return true;
}

void lw_connector_vacate(struct lw_connector *connector, size_t slot)
{
    if (connector->in_slot[slot])
        lw_exchange_put(&connector->exchange, LW_EMPTY, connector->in_slot[slot]);
    connector->in_slot[slot] = NULL;
}

static enum lw_taking take(struct lw_connector *connector, double seconds, struct lw_block **block)
{
    struct lw_patience patience = {seconds > 0 ? lw_clock_seconds() + seconds : 0,
                                   connector->is_pinned ? connector->latest + busy_seconds : 0};
    enum lw_taking taking = lw_exchange_take(
        &connector->exchange, connector->is_input ? LW_FULL : LW_EMPTY, patience, block);
    if (taking == LW_TAKEN)
        connector->latest = lw_clock_seconds();
    return taking;
}

enum lw_taking lw_connector_receive(struct lw_connector *connector, size_t slot, double seconds)
{
    struct lw_block *block = NULL;
    enum lw_taking taking = connector->in_slot[slot] ? LW_TAKEN : take(connector, seconds, &block);
    if (block)
        occupy(connector, slot, block);
    return taking;
}

static struct lw_block *await_room(struct lw_connector *connector, const struct lw_ending *ending,
                                   struct lw_error *error)
{
    struct lw_block *block = NULL;
    if (take(connector, 0, &block) == LW_TAKEN)
        return block;
    while (!block && connector->block_count >= connector->connection->depth &&
           !ending->is_ending(ending->context)) {
        connector->is_full = true;
        take(connector, poll_seconds, &block);
    }
    connector->is_full = false;
    return block ? block : make_block(connector, error);
}

bool lw_connector_send(struct lw_connector *connector, size_t slot, int64_t iteration,
                       const void *item, const struct lw_ending *ending, struct lw_error *error)
{
    struct lw_block *empty = await_room(connector, ending, error);
    if (!empty)
        return false;
    struct lw_block *full = connector->is_lent ? connector->in_slot[slot] : empty;
    if (connector->is_lent)
        occupy(connector, slot, empty);
    else
        memcpy(full->memory.host, item, connector->value->bytes);
    full->iteration = iteration;
    return lw_exchange_put(&connector->exchange, LW_FULL, full);
}

bool lw_connector_seal(struct lw_connector *connector, int64_t used, struct lw_error *warning)
{
    int64_t unused = lw_exchange_end(&connector->exchange) - used;
    if (!connector->is_input || unused <= 0)
        return false;
    lw_error_set(warning, LW_CODE_END_OF_FILE,
                 "%" PRId64 " pushed block%s not used, since the loop had ended", unused,
                 unused == 1 ? " was" : "s were");
    return true;
}
