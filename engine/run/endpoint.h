// The run's side of an Input or an Output that a host program uses. Where it can, a slot works in
// the very block that the program fills or reads.
#pragma once

#include "run/port.h"
#include "run/machine.h"

struct lw_connector {
    // The program's side, which any thread may use.
    const char *id;
    const struct lw_connection *connection;
    bool is_input;
    struct lw_exchange exchange;
    atomic_bool is_pinned; // and so fast enough to be worth a busy wait
    atomic_bool has_begun; // its loop has
    atomic_bool is_full;   // of an Output: the run is waiting for room in it

    const struct lw_instruction *instruction;
    const struct lw_value *value;
    struct lw_machine *machine;
    bool is_lent;
    struct lw_device *device; // that pins its blocks, or NULL
    struct lw_owned_block *blocks;
    int64_t block_count;
    struct lw_block *in_slot[LW_MAX_SLOTS];
    double latest; // when a block last passed
};

struct lw_connectors {
    struct lw_connector *items;
    size_t count;
};

struct lw_ending {
    bool (*is_ending)(const void *context);
    const void *context;
};

// In the order of their instructions. Call under a guard of the plan's arena, which owns them and
// their blocks.
struct lw_connectors lw_connectors_create(struct lw_machine *machine);

// Those of a top-level step.
struct lw_connectors lw_connectors_of(struct lw_connectors all, const struct lw_step *step);

// Makes the blocks that this slot of a loop adds. Its device must be open.
bool lw_connector_equip(struct lw_connector *connector, size_t slot, struct lw_error *error);

// Of an Input: frees the slot's block for the program.
void lw_connector_vacate(struct lw_connector *connector, size_t slot);

// Of an Input: makes the next block the slot's, waiting at most so long for it.
enum lw_taking lw_connector_receive(struct lw_connector *connector, size_t slot, double seconds);

// Of an Output: waits for room, and queues the slot's block or a copy of the item. Once `is_ending`
// says so, it makes room, so that a run can end without the program's help.
bool lw_connector_send(struct lw_connector *connector, size_t slot, int64_t iteration,
                       const void *item, const struct lw_ending *ending, struct lw_error *error);

// Its step is over. True, with a warning, if an Input had more than the `used` blocks.
bool lw_connector_seal(struct lw_connector *connector, int64_t used, struct lw_error *warning);
