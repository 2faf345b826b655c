#include "device/test/schedule.h"

#include <stdlib.h>

#include "os/thread.h"

enum {
    QUARTERS = 4
};

void test_schedule_init(struct test_schedule *schedule, uint64_t seed)
{
    uint64_t mixed = seed * UINT64_C(0x9e3779b97f4a7c15); // neighbouring seeds start far apart
    *schedule = (struct test_schedule){
        .end = &schedule->first,
        .random = {(uint16_t)(mixed >> 16), (uint16_t)(mixed >> 32), (uint16_t)(mixed >> 48)},
        .eagerness = seed % QUARTERS,
    };
}

static bool happens(struct test_schedule *schedule, unsigned quarters)
{
    return nrand48(schedule->random) % QUARTERS < quarters;
}

// The link to the next command on the way to the point, or NULL if that is reached.
static struct test_command **find_next(struct test_schedule *schedule, struct test_point point)
{
    for (struct test_command **link = &schedule->first; *link && (*link)->ticket <= point.ticket;
         link = &(*link)->next)
        if ((*link)->queue == point.queue)
            return link;
    return NULL;
}

static void retire(struct test_schedule *schedule, struct test_command **link)
{
    struct test_command *command = *link;
    if (command->work && !schedule->halted)
        command->work->run(command->work, NULL, &command->call);
    if (command->time)
        *command->time = lw_clock_seconds();
    *link = command->next;
    if (!command->next)
        schedule->end = link;
    schedule->count--;
    free(command);
}

// Retires one command that the point needs; false if there is none. A command awaits only older
// ones, so waits never form a circle.
static bool step(struct test_schedule *schedule, struct test_point point)
{
    struct test_command **link = find_next(schedule, point);
    if (link && !step(schedule, (*link)->awaited))
        retire(schedule, link);
    return link != NULL;
}

static void hasten(struct test_schedule *schedule)
{
    if (schedule->count == 0 || !happens(schedule, schedule->eagerness))
        return;
    const struct test_command *command = schedule->first;
    for (size_t skip = (size_t)nrand48(schedule->random) % schedule->count; skip > 0; skip--)
        command = command->next;
    step(schedule, test_schedule_mark(schedule, command->queue));
}

bool test_schedule_add(struct test_schedule *schedule, const struct test_command *command,
                       struct lw_error *error)
{
    struct test_command *added = malloc(sizeof *added);
    if (!added)
        return lw_fail_memory(error);
    *added = *command;
    added->ticket = ++schedule->tickets;
    added->next = NULL;
    *schedule->end = added;
    schedule->end = &added->next;
    schedule->count++;
    hasten(schedule);
    return true;
}

struct test_point test_schedule_mark(const struct test_schedule *schedule, uint64_t queue)
{
    return (struct test_point){.queue = queue, .ticket = schedule->tickets};
}

bool test_schedule_has_reached(struct test_schedule *schedule, struct test_point point)
{
    return !find_next(schedule, point);
}

bool test_schedule_approach(struct test_schedule *schedule, struct test_point point)
{
    do
        hasten(schedule);
    while (step(schedule, point) && happens(schedule, QUARTERS - 1));
    return test_schedule_has_reached(schedule, point);
}

void test_schedule_reach(struct test_schedule *schedule, struct test_point point)
{
    while (!test_schedule_approach(schedule, point))
        continue;
}

void test_schedule_finish(struct test_schedule *schedule)
{
    while (schedule->first)
        retire(schedule, &schedule->first);
}

bool test_command_uses(const struct test_command *command, const void *object)
{
    for (size_t i = 0; i < command->use_count; i++)
        if (command->uses[i] == object)
            return true;
    return false;
}

bool test_schedule_uses(const struct test_schedule *schedule, const void *object)
{
    for (const struct test_command *command = schedule->first; command; command = command->next)
        if (test_command_uses(command, object))
            return true;
    return false;
}
