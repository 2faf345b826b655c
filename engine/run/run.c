#include "run/run.h"

static void close_ledger(void *ledger)
{
    lw_ledger_close(ledger);
}

static void create_feeds(struct lw_run *run, const struct lw_program *program)
{
    size_t count = 0;
    LW_EACH (instruction, program->instructions)
        count += lw_instruction_reads_blocks(*instruction);
    run->feeds = LW_NEW_ARRAY(program->arena, struct lw_feed, count);
    run->executor.feeds =
        LW_NEW_ARRAY(program->arena, struct lw_feed *, program->instructions.count);
    LW_EACH (instruction, program->instructions) {
        if (lw_instruction_reads_blocks(*instruction)) {
            struct lw_feed *feed = &run->feeds[run->feed_count++];
            feed->instruction = *instruction;
            run->executor.feeds[(*instruction)->position] = feed;
        }
    }
    LW_EACH (connector, run->executor.connectors)
        if (connector->is_input)
            run->executor.feeds[connector->instruction->position]->connector = connector;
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
    executor->streams = (struct lw_streams){
        {pool, &executor->stop_or_deadline, NULL},
        .at = LW_NEW_ARRAY(program->arena, struct lw_stream, program->instructions.count)};
    executor->deferred = LW_NEW_ARRAY(program->arena, struct lw_deferred, program->step_count);
    executor->deferring = LW_NEW_ARRAY(program->arena, const struct lw_step *, program->step_count);
    lw_machine_init(&executor->machine, plan, pool);
    lw_ledger_open(&executor->ledger, program);
    lw_arena_defer(program->arena, close_ledger, &executor->ledger);
    executor->connectors = lw_connectors_create(&executor->machine);
    create_feeds(run, program);
    return run;
}

// After a stop request no further loop starts, so that none replaces its output with nothing.
static bool start_loop(struct lw_run *run, const struct lw_step *loop)
{
    struct lw_executor *executor = &run->executor;
    size_t first_feed = run->next_feed;
    while (run->next_feed < run->feed_count &&
           run->feeds[run->next_feed].instruction->position < loop->end_position)
        run->next_feed++;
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
    lw_pipeline_start(&run->pipeline, executor, loop, run->feeds + first_feed,
                      run->next_feed - first_feed);
    return true;
}

static void seal_connectors(struct lw_executor *executor, const struct lw_step *step)
{
    int64_t iterations = lw_ledger_entry(&executor->ledger, step)->iterations;
    struct lw_error warning;
    LW_EACH (connector, executor->current)
        if (lw_connector_seal(connector, iterations, &warning))
            lw_ledger_warn(&executor->ledger, connector->instruction->step, &warning);
}

bool lw_run_step(struct lw_run *run)
{
    const struct lw_program *program = &run->executor.plan->program;
    if (run->next_step == program->step_count)
        return false;
    const struct lw_step *step = &program->steps[run->next_step];
    if (!run->in_loop)
        run->executor.current = lw_connectors_of(run->executor.connectors, step);
    if (step->index >= run->only_releases_from && step->kind != LW_STEP_RELEASE)
        lw_ledger_pass_over(&run->executor.ledger, step);
    else if (step->kind != LW_STEP_LOOP)
        lw_execute_step(&run->executor, step);
    else
        run->in_loop = run->in_loop ? lw_pipeline_advance(&run->pipeline) : start_loop(run, step);
    if (!run->in_loop) {
        const struct lw_loop_hook *hook = &run->executor.loop_hook;
        if (step->kind == LW_STEP_LOOP && hook->before_freeing)
            hook->before_freeing(hook->context, step);
        seal_connectors(&run->executor, step);
        lw_machine_unequip(&run->executor.machine, step, 0);
        run->next_step = step->end;
    }
    return true;
}
