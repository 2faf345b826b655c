// Makes a follower's loop report, and enters it in rank 0's ledger.
#include "mpi/protocol.h"
#include "run/report.h"

static bool reads(const struct lw_step *step, bool blocks)
{
    LW_EACH (item, step->instructions)
        if ((*item)->action == LW_ACTION_READ && (*item)->source.blocks == blocks)
            return true;
    return false;
}

// A source that fails ends its loop, even if the error is cleared.
bool lw_share_is_whole(const struct lw_ledger *ledger, const struct lw_step *loop, int64_t share)
{
    for (size_t i = loop->index + 1; i < loop->end; i++)
        if (ledger->entries[i].own.status && reads(&ledger->program->steps[i], true))
            return false;
    const struct lw_entry *entry = &ledger->entries[loop->index];
    return entry->runs > 0 && entry->iterations >= share && !lw_ledger_loop_failed(ledger, loop);
}

static json_t *cluster_of(size_t step, const struct lw_cluster *cluster, int64_t count)
{
    return json_pack("{sI si so sI}", "step", (json_int_t)step, "code", cluster->code, "source",
                     lw_json_text(lw_cluster_source(cluster)), "count", (json_int_t)count);
}

static size_t raiser_of(const struct lw_ledger *ledger, const struct lw_cluster *error)
{
    size_t step = 0;
    while (&ledger->entries[step].own != error)
        step++;
    return step;
}

// The functions that build lists give NULL if memory ran out, and accept a NULL list.

static json_t *with(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *with_error(json_t *list, const struct lw_ledger *ledger,
                          const struct lw_cluster *error)
{
    return with(list, cluster_of(raiser_of(ledger, error), error, 1));
}

json_t *lw_release_errors(const struct lw_ledger *ledger)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->error_count; i++)
        if (ledger->program->steps[raiser_of(ledger, ledger->errors[i])].kind == LW_STEP_RELEASE)
            list = with_error(list, ledger, ledger->errors[i]);
    return list;
}

static json_t *errors_of(const struct lw_ledger *ledger, const struct lw_step *loop)
{
    const struct lw_entry *entry = &ledger->entries[loop->index];
    json_t *list = json_array();
    if (entry->runs == 0)
        return entry->out && entry->out->status ? with_error(list, ledger, entry->out) : list;
    for (size_t i = entry->errors_before; i < ledger->error_count; i++)
        list = with_error(list, ledger, ledger->errors[i]);
    return list;
}

// Rank 0 already has the warnings from outside the loop, and from files that each rank reads whole.
static json_t *warnings_of(const struct lw_ledger *ledger, const struct lw_step *loop)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->warning_count; i++) {
        const struct lw_warning *warning = &ledger->warnings[i];
        const struct lw_step *step = warning->step;
        if (step != loop && lw_step_within(step, loop) && !reads(step, false))
            list = with(list, cluster_of(step->index, &warning->first, warning->count));
    }
    return list;
}

static json_t *entries_of(const struct lw_ledger *ledger, const struct lw_step *loop)
{
    json_t *list = json_array();
    for (size_t i = loop->index; i < loop->end; i++) {
        const struct lw_entry *entry = &ledger->entries[i];
        list =
            with(list, json_pack("{sI sI sI sI sb sb}", "runs", (json_int_t)entry->runs, "skipped",
                                 (json_int_t)entry->skipped, "iterations",
                                 (json_int_t)entry->iterations, "folded", (json_int_t)entry->folded,
                                 "present", !entry->absent, "truth", entry->truth));
    }
    return list;
}

json_t *lw_loop_report_of(const struct lw_ranks *ranks, const struct lw_executor *executor,
                          const struct lw_step *loop, int64_t share)
{
    const struct lw_ledger *ledger = &executor->ledger;
    return lw_ranks_require(
        ranks,
        json_pack("{so sb sb sb so so so}", "name", lw_json_text(ranks->name), "whole",
                  lw_share_is_whole(ledger, loop, share), "stopped", executor->streams.is_stopped,
                  "lost", ledger->device_lost, "errors", errors_of(ledger, loop), "warnings",
                  warnings_of(ledger, loop), "entries", entries_of(ledger, loop)));
}

bool lw_loop_report_has_failed(const json_t *report)
{
    return json_array_size(json_object_get(report, "errors")) > 0;
}

const json_t *lw_loop_report_entry(const json_t *report, const struct lw_step *loop,
                                   const struct lw_step *step)
{
    return json_array_get(json_object_get(report, "entries"), step->index - loop->index);
}

static struct lw_error error_in(const json_t *cluster)
{
    return (struct lw_error){.code = (int)lw_number_in(cluster, "code")};
}

void lw_loop_report_enter(struct lw_ledger *ledger, const struct lw_step *loop,
                          const json_t *report)
{
    const struct lw_step *steps = ledger->program->steps;
    bool has_run = lw_number_in(lw_loop_report_entry(report, loop, loop), "runs") > 0;
    for (size_t i = loop->index; i < loop->end && has_run; i++) {
        const json_t *other = lw_loop_report_entry(report, loop, &steps[i]);
        struct lw_entry *entry = &ledger->entries[i];
        entry->iterations += lw_number_in(other, "iterations");
        entry->runs += i > loop->index ? lw_number_in(other, "runs") : 0;
        entry->skipped += lw_number_in(other, "skipped");
    }
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        struct lw_error cause = error_in(warning);
        lw_ledger_warn_as(ledger, &steps[lw_number_in(warning, "step")], &cause,
                          lw_text_in(warning, "source"), lw_number_in(warning, "count"));
    }
}

void lw_adopt_errors(struct lw_ledger *ledger, const struct lw_step *loop, const json_t *message)
{
    const json_t *errors = json_object_get(message, "errors");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *error = json_array_get(errors, i);
        const struct lw_step *step = &ledger->program->steps[lw_number_in(error, "step")];
        struct lw_error cause = error_in(error);
        cause.device_lost = lw_flag_in(message, "lost");
        lw_ledger_raise_as(ledger, !loop || lw_step_within(step, loop) ? step : loop, &cause,
                           lw_text_in(error, "source"));
    }
}
