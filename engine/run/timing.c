#include "run/timing.h"

#include <math.h>

void lw_timing_open(struct lw_timing *timing, const struct lw_program *program, bool traces)
{
    struct lw_arena *arena = program->arena;
    *timing = (struct lw_timing){
        program, LW_NEW_ARRAY(arena, struct lw_cost, program->instructions.count),
        .trace = traces ? LW_NEW_ARRAY(arena, struct lw_timed_interval, LW_MOST_TRACED) : NULL};
}

void lw_timing_note(struct lw_timing *timing, const struct lw_timed_interval *interval)
{
    if (timing->trace && timing->trace_count < LW_MOST_TRACED)
        timing->trace[timing->trace_count++] = *interval;
    else
        timing->trace_lost++;
    if (!interval->instruction)
        return;
    struct lw_cost *cost = &timing->costs[interval->instruction->position];
    if (interval->instruction->device) {
        double each = (interval->ended - interval->began) / (double)interval->range.count;
        cost->fastest = cost->fastest > 0 ? fmin(cost->fastest, each) : each;
    } else {
        cost->seconds += fmax(0, interval->ended - fmax(interval->began, cost->busy_until));
        cost->busy_until = fmax(cost->busy_until, interval->ended);
    }
}

enum lw_activity lw_activity_of(const struct lw_instruction *instruction)
{
    if (instruction->action != LW_ACTION_COMPUTE)
        return instruction->action == LW_ACTION_READ ? LW_READING : LW_WRITING;
    if (lw_instruction_copies(instruction, LW_COPY_TO_DEVICE))
        return LW_DOWNLOADING;
    return lw_instruction_copies(instruction, LW_COPY_TO_HOST) ? LW_UPLOADING : LW_COMPUTING;
}

static double seconds_of(const struct lw_timing *timing, const struct lw_instruction *instruction)
{
    const struct lw_cost *cost = &timing->costs[instruction->position];
    return cost->seconds + cost->fastest * (double)cost->iterations;
}

double lw_timing_of_step(const struct lw_timing *timing, const struct lw_step *step)
{
    double seconds = 0;
    LW_EACH (instruction, step->instructions)
        seconds += seconds_of(timing, *instruction);
    return seconds;
}

struct lw_load_factors lw_timing_of_loop(const struct lw_timing *timing, const struct lw_step *loop,
                                         double seconds)
{
    double busy[LW_ACTIVITY_COUNT] = {0};
    lw_instruction_list instructions = lw_step_instructions(timing->program, loop);
    LW_EACH (instruction, instructions) {
        double *share = &busy[lw_activity_of(*instruction)];
        *share = seconds > 0 ? fmin(1, *share + seconds_of(timing, *instruction) / seconds) : 0;
    }
    struct lw_load_factors load = {busy[LW_READING], fmax(busy[LW_DOWNLOADING], busy[LW_UPLOADING]),
                                   busy[LW_COMPUTING], busy[LW_WRITING], NULL};
    double disk = fmax(load.reading, load.writing);
    double most = fmax(disk, fmax(load.link, load.compute));
    load.bottleneck = most < 1.0 / 3         ? "overhead"
                      : most == load.compute ? "compute"
                      : most == load.link    ? "link"
                                             : "disk";
    return load;
}
