// What rank 0 does during a loop and at its end.
#include <inttypes.h>
#include <stdlib.h>

#include "mpi/protocol.h"
#include "os/thread.h"

// The gathering of one other rank's range of a loop.
struct gather {
    struct lw_team *team;
    struct lw_executor *executor;
    const struct lw_step *loop;
    int rank;
};

static void order(const struct lw_team *team, int rank, enum lw_leader_order what)
{
    lw_ranks_post(team->ranks, rank, json_pack("{si}", "order", what));
}

// `value` is the total or the export that has this index in its step.
static void order_value(const struct lw_team *team, int rank, enum lw_leader_order what,
                        const struct lw_value *value, size_t index)
{
    lw_ranks_post(team->ranks, rank,
                  json_pack("{si sI sI sI}", "order", what, "step",
                            (json_int_t)value->maker->step->index, "index", (json_int_t)index,
                            "bytes", (json_int_t)value->bytes));
}

static void halt_from(struct lw_team *team, int first)
{
    for (int rank = first; rank < team->halted_from; rank++) {
        if (rank == 0)
            lw_team_halt(team);
        else if (!team->loop_reports[rank])
            order(team, rank, LW_HALT);
    }
    team->halted_from = first < team->halted_from ? first : team->halted_from;
}

// The ranges after one that ends early do not count. If the run is sure to fail, no range does.
void lw_leader_listen(struct lw_team *team)
{
    for (int rank = 1; rank < team->ranks->size; rank++) {
        if (team->loop_reports[rank] ||
            !(team->loop_reports[rank] = lw_ranks_take(team->ranks, rank)))
            continue;
        if (lw_loop_report_has_failed(team->loop_reports[rank]) &&
            !team->run->executor.plan->clears_errors)
            halt_from(team, 0);
        else if (!lw_flag_in(team->loop_reports[rank], "whole"))
            halt_from(team, rank + 1);
    }
}

static const json_t *await_loop_report(struct lw_team *team, int rank)
{
    lw_leader_listen(team);
    for (double since = lw_clock_seconds(); !team->loop_reports[rank]; lw_leader_listen(team))
        lw_ranks_nap(team->ranks, since);
    return team->loop_reports[rank];
}

// Sets `bytes` to the number that follow the rank's answer.
static bool await_answer(const struct gather *gather, size_t *bytes, struct lw_error *error)
{
    json_t *answer = lw_ranks_await(gather->team->ranks, gather->rank);
    bool has_failed = json_object_get(answer, "failure") != NULL;
    *bytes = (size_t)lw_number_in(answer, "bytes");
    if (has_failed) {
        lw_error_set(error, (int)lw_number_in(answer, "code"), "%s", lw_text_in(answer, "failure"));
        error->device_lost = lw_flag_in(answer, "lost");
        lw_team_blame(gather->team, gather->team->loop_reports[gather->rank]);
    }
    json_decref(answer);
    return !has_failed;
}

static bool write_record(const struct gather *gather, const struct lw_spool_record *record)
{
    struct lw_ledger *ledger = &gather->executor->ledger;
    const struct lw_step *step = &ledger->program->steps[record->step];
    const struct lw_instruction *write = lw_step_write(step);
    struct lw_range range = {record->first, record->count};
    struct lw_error error;
    int64_t taken =
        lw_write_items(gather->executor, write, &(struct lw_slot){0}, range, record + 1, &error);
    if (taken == range.count)
        return true;
    lw_ledger_entry(ledger, gather->loop)->iteration = range.first + taken;
    lw_ledger_raise(ledger, step, &error);
    lw_ledger_end_iteration(ledger, gather->loop);
    return false;
}

static bool write_parcel(const struct gather *gather, const struct lw_parcel *parcel)
{
    for (size_t at = 0; at < parcel->count;) {
        const struct lw_spool_record *record = (const struct lw_spool_record *)(parcel->bytes + at);
        if (!write_record(gather, record))
            return false;
        at += sizeof *record + (size_t)record->bytes;
    }
    return true;
}

static bool take_outputs(const struct gather *gather)
{
    struct lw_team *team = gather->team;
    struct lw_parcel *parcel = &team->parcel;
    struct lw_error error;
    do {
        order(team, gather->rank, LW_SEND_PARCEL);
        if (!await_answer(gather, &parcel->count, &error)) {
            lw_ledger_raise(&gather->executor->ledger, gather->loop, &error);
            return false;
        }
        if (!lw_parcel_reserve(parcel, parcel->count))
            lw_ranks_abort(team->ranks);
        lw_ranks_receive(team->ranks, gather->rank, parcel->bytes, parcel->count);
        lw_leader_listen(team);
    } while (parcel->count > 0 && write_parcel(gather, parcel));
    return parcel->count == 0;
}

// The rank's counterpart of a value, which the caller frees. NULL on failure.
static void *ask_for(const struct gather *gather, enum lw_leader_order what,
                     const struct lw_value *value, size_t index, struct lw_error *error)
{
    size_t bytes = value->bytes;
    void *into = lw_host_alloc(bytes, error);
    if (!into)
        return NULL;
    order_value(gather->team, gather->rank, what, value, index);
    if (!await_answer(gather, &bytes, error)) {
        free(into);
        return NULL;
    }
    lw_ranks_receive(gather->team->ranks, gather->rank, into, bytes);
    return into;
}

static bool take_totals(const struct gather *gather, const struct lw_step *step, int64_t runs,
                        struct lw_error *error)
{
    struct lw_runtime *runtime = &gather->executor->runtime;
    struct lw_entry *entry = lw_ledger_entry(&gather->executor->ledger, step);
    bool taken = true;
    const struct lw_state *total;
    for (size_t i = 0; taken && (total = lw_step_total(step, i)); i++) {
        void *later = ask_for(gather, LW_SEND_TOTAL, total->stored.value, i, error);
        taken = later &&
                (entry->tally > 0 ? lw_total_merge(runtime, total, later, error)
                                  : lw_value_store(runtime, total->stored.value, later, error));
        free(later);
    }
    entry->tally += runs;
    return taken;
}

// What a step makes of its final totals is left out, since the closing pass makes that anew.
static bool take_exports(const struct gather *gather, const struct lw_step *step,
                         struct lw_error *error)
{
    bool taken = true;
    const struct lw_value *latest;
    for (size_t i = 0; taken && (latest = lw_step_export(step, i)); i++) {
        if (lw_step_total(step, 0) && latest->maker->phase == LW_PHASE_COMPLETE)
            continue;
        void *bytes = ask_for(gather, LW_SEND_EXPORT, latest, i, error);
        taken = bytes && lw_value_store(&gather->executor->runtime, latest, bytes, error);
        free(bytes);
    }
    return taken;
}

static bool take_step(const struct gather *gather, const struct lw_step *step, const json_t *entry,
                      struct lw_error *error)
{
    if (lw_step_total(step, 0))
        return take_totals(gather, step, lw_number_in(entry, "folded"), error) &&
               take_exports(gather, step, error);
    lw_ledger_entry(&gather->executor->ledger, step)->truth = lw_flag_in(entry, "truth");
    lw_ledger_finish(&gather->executor->ledger, step, true);
    return take_exports(gather, step, error);
}

static bool take_values(const struct gather *gather, const json_t *report)
{
    const struct lw_step *loop = gather->loop;
    for (const struct lw_step *step = loop + 1; step < loop + (loop->end - loop->index); step++) {
        const json_t *entry = lw_loop_report_entry(report, loop, step);
        struct lw_error error;
        if (lw_flag_in(entry, "present") && !take_step(gather, step, entry, &error)) {
            lw_ledger_raise(&gather->executor->ledger, step, &error);
            return false;
        }
    }
    return true;
}

static void adopt_failure(struct lw_team *team, const struct lw_step *loop, const json_t *report)
{
    lw_adopt_errors(&team->run->executor.ledger, loop, report);
    lw_team_blame(team, report);
}

// Whether the loop goes on into the next range.
static bool take_range(const struct gather *gather)
{
    const json_t *report = await_loop_report(gather->team, gather->rank);
    lw_loop_report_enter(&gather->executor->ledger, gather->loop, report);
    if (!take_outputs(gather))
        return false;
    if (!lw_loop_report_has_failed(report))
        return take_values(gather, report) && lw_flag_in(report, "whole");
    adopt_failure(gather->team, gather->loop, report);
    return false;
}

// Adopts the first failure among the ranks from `first` on, whose work is dropped. That failure may
// be why an earlier rank was halted.
static void find_failure(struct lw_team *team, const struct lw_step *loop, int first)
{
    for (int rank = first; rank < team->ranks->size; rank++) {
        const json_t *report = await_loop_report(team, rank);
        if (lw_loop_report_has_failed(report)) {
            lw_loop_report_enter(&team->run->executor.ledger, loop, report);
            adopt_failure(team, loop, report);
            return;
        }
    }
}

// A stop request on another rank may not have arrived here yet, so its loop report tells of it.
static void note_stop(struct lw_team *team, const struct lw_step *loop, int first_dropped)
{
    struct lw_executor *executor = &team->run->executor;
    int64_t kept = lw_ledger_entry(&executor->ledger, loop)->iterations;
    int64_t dropped = 0;
    for (int rank = 1; rank < team->ranks->size; rank++) {
        const json_t *report = await_loop_report(team, rank);
        executor->streams.is_stopped |= lw_flag_in(report, "stopped");
        if (rank >= first_dropped)
            dropped += lw_number_in(lw_loop_report_entry(report, loop, loop), "iterations");
    }
    if (!executor->streams.is_stopped || first_dropped >= team->splits[loop->index].ranks)
        return;
    struct lw_error warning;
    lw_error_set(&warning, LW_CODE_STOPPED,
                 "the outputs hold the first %" PRId64 " of %" PRId64
                 " iterations; the stop dropped %" PRId64
                 " more, which were done from rank %d on and would have followed a gap",
                 kept, team->splits[loop->index].length, dropped, first_dropped);
    lw_ledger_warn(&executor->ledger, loop, &warning);
}

void lw_leader_gather(void *context, const struct lw_step *loop)
{
    struct lw_team *team = context;
    struct lw_executor *executor = &team->run->executor;
    bool goes_on = lw_share_is_whole(&executor->ledger, loop, lw_team_share(team, loop));
    int rank = 1;
    while (goes_on && rank < team->ranks->size)
        goes_on = take_range(&(struct gather){team, executor, loop, rank++});
    halt_from(team, rank);
    lw_ledger_entry(&executor->ledger, loop)->seconds =
        lw_clock_seconds() - team->run->pipeline.began;
    if (!executor->plan->clears_errors && !lw_ledger_loop_failed(&executor->ledger, loop))
        find_failure(team, loop, rank);
    if (!lw_ledger_loop_failed(&executor->ledger, loop))
        note_stop(team, loop, rank);
}

static bool hand_out(struct lw_team *team, const struct lw_step *step)
{
    struct lw_executor *executor = &team->run->executor;
    const struct lw_value *latest;
    for (size_t i = 0; (latest = lw_step_export(step, i)); i++) {
        struct lw_error error;
        void *bytes = lw_value_fetch(&executor->runtime, latest, &error);
        if (!bytes) {
            lw_ledger_raise(&executor->ledger, step, &error);
            return false;
        }
        for (int rank = 1; rank < team->ranks->size; rank++) {
            order_value(team, rank, LW_TAKE_EXPORT, latest, i);
            lw_ranks_send(team->ranks, rank, bytes, latest->bytes);
        }
        free(bytes);
    }
    return true;
}

static json_t *hand_out_results(struct lw_team *team, const struct lw_step *loop)
{
    struct lw_ledger *ledger = &team->run->executor.ledger;
    json_t *results = json_array();
    for (size_t i = loop->index; i < loop->end; i++) {
        bool is_present = !ledger->entries[i].absent && hand_out(team, &ledger->program->steps[i]);
        if (json_array_append_new(results, json_pack("{sb sb}", "present", is_present, "truth",
                                                     ledger->entries[i].truth)) != 0)
            lw_ranks_abort(team->ranks);
    }
    return results;
}

void lw_leader_dismiss(void *context, const struct lw_step *loop)
{
    struct lw_team *team = context;
    int size = team->ranks->size;
    halt_from(team, 1);
    for (int rank = 1; rank < size; rank++)
        await_loop_report(team, rank);
    json_t *results = size > 1 && loop->end < team->loops_end ? hand_out_results(team, loop) : NULL;
    for (int rank = 1; rank < size; rank++) {
        lw_ranks_post(team->ranks, rank,
                      json_pack("{si sO*}", "order", LW_DISMISS, "results", results));
        json_decref(team->loop_reports[rank]);
        team->loop_reports[rank] = NULL;
    }
    json_decref(results);
    team->halted_from = size;
}
