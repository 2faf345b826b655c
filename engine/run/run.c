#include "run/run.h"

static struct lw_stream *create_streams(const struct lw_program *program)
{
    struct lw_stream *streams =
        LW_NEW_ARRAY(program->arena, struct lw_stream, program->instructions.count);
    LW_EACH (instruction, program->instructions) {
        struct lw_stream *stream = &streams[(*instruction)->position];
        stream->instruction = *instruction;
        if (lw_instruction_reads_blocks(*instruction))
            stream->readings = LW_NEW_ARRAY(program->arena, struct lw_reading, LW_MAX_SLOTS);
    }
    return streams;
}

struct lw_run *lw_run_create(const struct lw_plan *plan, struct lw_pool *pool,
                             const struct lw_cancel *stop)
{
    const struct lw_program *program = &plan->program;
    struct lw_run *run = LW_NEW(program->arena, struct lw_run);
    struct lw_executor *executor = &run->executor;
    run->only_releases_from = program->step_count;
    executor->plan = plan;
    executor->stop = stop;
    executor->stop_or_deadline =
        (struct lw_cancel){.parent = stop, .deadline = &executor->deadline};
    executor->streams = (struct lw_streams){{pool, &executor->stop_or_deadline, NULL},
                                            .at = create_streams(program)};
    executor->deferred = LW_NEW_ARRAY(program->arena, struct lw_deferred, program->step_count);
    executor->deferring = LW_NEW_ARRAY(program->arena, const struct lw_step *, program->step_count);
    lw_runtime_init(&executor->runtime, plan, pool);
    lw_ledger_open(&executor->ledger, program);
    run->endpoints = lw_endpoints_create(executor);
    return run;
}

// After a stop request no further loop starts, so that none replaces its output with nothing.
static bool start_loop(struct lw_run *run, const struct lw_step *loop)
{
    struct lw_executor *executor = &run->executor;
    if (lw_cancel_requested(executor->stop)) {
        struct lw_error warning;
        lw_error_set(&warning, LW_CODE_STOPPED, "not started, since the run was asked to stop");
        executor->streams.is_stopped = true;
        lw_ledger_pass_over(&executor->ledger, loop);
        lw_ledger_warn(&executor->ledger, loop, &warning);
        return false;
    }
    if (!lw_ledger_admit(&executor->ledger, loop))
        return false;
    lw_pipeline_start(&run->pipeline, executor, loop);
    return true;
}

static void finish_step(struct lw_run *run, const struct lw_step *step)
{
    struct lw_executor *executor = &run->executor;
    if (step->kind == LW_STEP_LOOP && executor->loop_hook.before_freeing)
        executor->loop_hook.before_freeing(executor->loop_hook.context, step);
    LW_EACH (endpoint, run->endpoints)
        if (lw_step_within(endpoint->step, step))
            lw_endpoint_finish(endpoint, lw_ledger_entry(&executor->ledger, step)->iterations);
    lw_runtime_unprepare(&executor->runtime, step, 0);
    run->next_step = step->end;
}

bool lw_run_step(struct lw_run *run)
{
    const struct lw_program *program = &run->executor.plan->program;
    if (run->next_step == program->step_count)
        return false;
    const struct lw_step *step = &program->steps[run->next_step];
    if (step->index >= run->only_releases_from && step->kind != LW_STEP_RELEASE)
        lw_ledger_pass_over(&run->executor.ledger, step);
    else if (step->kind != LW_STEP_LOOP)
        lw_execute_step(&run->executor, step);
    else
        run->in_loop = run->in_loop ? lw_pipeline_advance(&run->pipeline) : start_loop(run, step);
    if (!run->in_loop)
        finish_step(run, step);
    return true;
}

bool lw_run_is_connected(const struct lw_run *run)
{
    LW_EACH (endpoint, run->endpoints)
        if (run->in_loop && lw_step_within(endpoint->step, run->pipeline.loop))
            return run->pipeline.has_started;
    return false;
}
