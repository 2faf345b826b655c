#include "run/executor.h"

#include "os/thread.h"
#include "run/commit.h"

bool lw_is_stopping(const struct lw_executor *executor)
{
    return lw_cancel_requested(&executor->stop_or_deadline);
}

void lw_set_deadline(struct lw_executor *executor, double began)
{
    double duration = executor->plan->options.duration;
    executor->deadline = duration > 0 ? began + duration : 0;
}

// After a stop request an inner loop runs out if it has a count, so that its iteration is whole.
static void run_inner_loop(struct lw_executor *executor, const struct lw_step *loop,
                           const struct lw_slot *slot)
{
    struct lw_ledger *ledger = &executor->ledger;
    bool is_endless = loop->most_iterations == INT64_MAX;
    int64_t done = 0;
    lw_ledger_begin_loop(ledger, loop);
    while (done < loop->most_iterations) {
        if (is_endless && lw_is_stopping(executor)) {
            executor->streams.is_stopped |= lw_cancel_requested(executor->stop);
            break;
        }
        lw_execute_iteration(executor, loop, done++, slot);
        if (lw_ledger_loop_is_over(ledger, loop))
            break;
    }
    lw_execute_closing(executor, loop, done, slot->number);
    lw_ledger_end_loop(ledger, loop);
}

void lw_execute_admitted(struct lw_executor *executor, const struct lw_step *step,
                         const struct lw_slot *slot, bool closing)
{
    bool completes =
        step->window &&
        (closing || lw_ledger_entry(&executor->ledger, step)->tally + 1 == step->window);
    if (step->kind == LW_STEP_LOOP)
        run_inner_loop(executor, step, slot);
    else
        lw_fire(executor, &(struct lw_firing){step, slot, true, .completes = completes});
}

void lw_execute_iteration(struct lw_executor *executor, const struct lw_step *loop,
                          int64_t iteration, const struct lw_slot *slot)
{
    const struct lw_step *steps = executor->plan->program.steps;
    lw_ledger_begin_iteration(&executor->ledger, loop, iteration);
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        if (lw_ledger_admit(&executor->ledger, &steps[i]))
            lw_execute_admitted(executor, &steps[i], slot, false);
    lw_finish_queued(executor, slot);
    lw_ledger_end_iteration(&executor->ledger, loop);
}

static void run_alone(struct lw_executor *executor, const struct lw_step *step)
{
    struct lw_runtime *runtime = &executor->runtime;
    struct lw_timed_interval interval = {step, .began = lw_clock_seconds()};
    lw_set_deadline(executor, interval.began);
    runtime->is_timed[0] = true;
    bool ok = lw_fire(executor, &(struct lw_firing){step, &(struct lw_slot){0}, true,
                                                    .completes = step->window > 0});
    lw_stopwatch_read(runtime, step, 0);
    lw_streams_finish(&executor->streams, &executor->ledger, step, ok);
    interval.ended = lw_clock_seconds();
    lw_timing_note(&runtime->timing, &interval);
}

void lw_execute_step(struct lw_executor *executor, const struct lw_step *step)
{
    if (lw_ledger_admit(&executor->ledger, step))
        run_alone(executor, step);
    else
        lw_streams_note_skipped(&executor->ledger, step);
    lw_salvage_step(executor, step);
}
