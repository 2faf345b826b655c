// A test device's queued work, run in any order that its queues and waits allow.
//
// Work runs when the host waits or polls for it. Depending on the seed, other work runs before it
// is needed too, so that across seeds a missing wait goes wrong in both directions.
#pragma once

#include "device/cpu/work.h"

// The commands of one queue up to a ticket. Zeroed, it stands for none.
struct test_point {
    uint64_t queue, ticket;
};

enum {
    TEST_MOST_USES =
        LW_MAX_INPUTS + LW_MAX_OUTPUTS + 3 // with the scratch, the op and its recording
};

// A command blocks its queue until `awaited` is reached, runs `work` and notes the `time`. Each of
// the three is optional.
struct test_command {
    uint64_t queue;
    struct test_point awaited;
    const struct cpu_work *work;
    struct cpu_call call;
    double *time;
    const void *uses[TEST_MOST_USES]; // the objects that must outlive it
    size_t use_count;

    // Private to the schedule.
    uint64_t ticket;
    struct test_command *next;
};

struct test_schedule {
    struct test_command *first, **end; // of all queues, oldest first
    size_t count;
    uint64_t tickets;
    unsigned short random[3];
    unsigned eagerness; // how readily work runs before it is needed
    bool halted;        // commands end without doing their work
};

void test_schedule_init(struct test_schedule *schedule, uint64_t seed);

// Queues a copy of the command.
bool test_schedule_add(struct test_schedule *schedule, const struct test_command *command,
                       struct lw_error *error);

// Everything that has been added to a queue so far.
struct test_point test_schedule_mark(const struct test_schedule *schedule, uint64_t queue);

bool test_schedule_has_reached(struct test_schedule *schedule, struct test_point point);

// Gets nearer to the point by at least one command, and says whether it is reached.
bool test_schedule_approach(struct test_schedule *schedule, struct test_point point);

void test_schedule_reach(struct test_schedule *schedule, struct test_point point);

// Runs everything.
void test_schedule_finish(struct test_schedule *schedule);

bool test_command_uses(const struct test_command *command, const void *object);
bool test_schedule_uses(const struct test_schedule *schedule, const void *object);
