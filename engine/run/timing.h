// Where a run's time goes. The host's work is timed in full. A device's is sampled, and taken at
// its fastest, since a sample includes any wait behind the other slots.
#pragma once

#include "node/program.h"

struct lw_resource_state;
struct lw_runtime;

// `count` iterations, from `first` on.
struct lw_range {
    int64_t first, count;
};

enum lw_activity {
    LW_READING,
    LW_DOWNLOADING,
    LW_COMPUTING,
    LW_UPLOADING,
    LW_WRITING,
    LW_ACTIVITY_COUNT
};

// When a piece of work began and ended, by lw_clock_seconds.
struct lw_timed_interval {
    const struct lw_step *step;
    const struct lw_instruction *instruction; // NULL for all of a top-level step
    size_t slot;
    struct lw_range range;
    double began, ended;
};

// The time that one instruction has taken.
struct lw_cost {
    double seconds;     // on the host, in all
    double busy_until;  // reads overlap, and their time counts once
    double fastest;     // on a device, for one iteration
    int64_t iterations; // that a device was given
};

struct lw_timing {
    const struct lw_program *program;
    struct lw_cost *costs; // by position

    struct lw_timed_interval *trace; // NULL unless a trace is wanted
    size_t trace_count, trace_lost;
};

enum {
    LW_MOST_TRACED = 200000
};

// Call under a guard of the program's arena.
void lw_timing_open(struct lw_timing *timing, const struct lw_program *program, bool traces);

void lw_timing_note(struct lw_timing *timing, const struct lw_timed_interval *interval);

enum lw_activity lw_activity_of(const struct lw_instruction *instruction);

// The seconds that the step's instructions have taken.
double lw_timing_of_step(const struct lw_timing *timing, const struct lw_step *step);

// The share of a loop's time that each kind of work took, and the busiest kind.
struct lw_load_factors {
    double reading, link, compute, writing;
    const char *bottleneck; // disk, link or compute; overhead if all were mostly idle
};

struct lw_load_factors lw_timing_of_loop(const struct lw_timing *timing, const struct lw_step *loop,
                                         double seconds);

// Stopwatches time the work of a slot on its devices, where the back end has clocks.

// Relates an open device's clocks to the host's. Call before anything is timed.
bool lw_stopwatch_calibrate(struct lw_resource_state *device, struct lw_error *error);

// Call these before and after submitting an instruction. They time it only if the slot `is_timed`.
bool lw_stopwatch_start(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error);
bool lw_stopwatch_stop(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                       size_t slot, struct lw_range range, struct lw_error *error);

// Enters the slot's timings. Its work must be done. A clock that cannot be read loses a sample.
void lw_stopwatch_read(struct lw_runtime *runtime, const struct lw_step *step, size_t slot);
