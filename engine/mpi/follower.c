// What every rank but 0 does at the end of a loop.
#include <stdlib.h>

#include "mpi/protocol.h"
#include "run/report.h"

struct service {
    struct lw_team *team;
    struct lw_ledger *ledger;
    const struct lw_step *loop;

    bool has_parcel; // into the team's parcel
    struct lw_error read_failure;

    const struct lw_step *lacking; // whose result from rank 0 could not be stored, or NULL
    struct lw_error lack;
};

// Until the loop report is sent, the only order is to halt.
void lw_follower_listen(struct lw_team *team)
{
    json_t *order = lw_ranks_take(team->ranks, 0);
    if (order)
        lw_team_halt(team);
    json_decref(order);
}

static void answer(struct lw_ranks *ranks, const void *bytes, size_t count)
{
    lw_ranks_post(ranks, 0, json_pack("{sI}", "bytes", (json_int_t)count));
    lw_ranks_send(ranks, 0, bytes, count);
}

static void decline(struct lw_ranks *ranks, const struct lw_error *error)
{
    lw_ranks_post(ranks, 0,
                  json_pack("{so si sb}", "failure", lw_json_text(error->message), "code",
                            error->code, "lost", error->device_lost));
}

static void read_ahead(struct service *service)
{
    struct lw_team *team = service->team;
    service->has_parcel = lw_spool_read(&team->spool, &team->parcel, &service->read_failure);
}

// The next parcel is read while rank 0 writes this one.
static void send_parcel(struct service *service)
{
    struct lw_team *team = service->team;
    if (!service->has_parcel) {
        decline(team->ranks, &service->read_failure);
        return;
    }
    answer(team->ranks, team->parcel.bytes, team->parcel.count);
    read_ahead(service);
}

static bool matches(const struct lw_value *value, size_t bytes, struct lw_error *error)
{
    return (value && value->bytes == bytes) ||
           lw_fail(error, LW_CODE_DIMENSIONS, "its value has another size than on rank 0");
}

static void send_value(struct lw_team *team, const struct lw_value *value, size_t count)
{
    struct lw_error error;
    void *bytes = matches(value, count, &error)
                      ? lw_value_fetch(&team->run->executor.runtime, value, &error)
                      : NULL;
    if (bytes)
        answer(team->ranks, bytes, count);
    else
        decline(team->ranks, &error);
    free(bytes);
}

static void take_value(struct service *service, const struct lw_step *step, size_t index,
                       size_t count)
{
    struct lw_team *team = service->team;
    const struct lw_value *value = lw_step_export(step, index);
    struct lw_error ignored;
    void *bytes = lw_ranks_require(team->ranks, lw_host_alloc(count, &ignored));
    lw_ranks_receive(team->ranks, 0, bytes, count);
    if (!service->lacking &&
        !(matches(value, count, &service->lack) &&
          lw_value_store(&team->run->executor.runtime, value, bytes, &service->lack)))
        service->lacking = step;
    free(bytes);
}

// Makes the loop's wires carry what they do on rank 0. Rank 0's errors are left out, since that can
// only make this rank run more, and rank 0 halts any loop that it has skipped itself.
static void take_results(const struct service *service, const json_t *results)
{
    struct lw_entry *entries = lw_ledger_entry(service->ledger, service->loop);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        entries[i].absent = entries[i].absent_in_call = !lw_flag_in(result, "present");
        entries[i].truth = lw_flag_in(result, "truth");
        entries[i].out = NULL;
    }
    if (!service->lacking)
        return;
    lw_ledger_raise(service->ledger, service->lacking, &service->lack);
    for (size_t i = 0; i < json_array_size(results); i++)
        entries[i].out = lw_ledger_entry(service->ledger, service->lacking)->out;
}

// False once this rank is dismissed.
static bool obey(struct service *service, const json_t *order)
{
    const struct lw_step *step = &service->ledger->program->steps[lw_number_in(order, "step")];
    size_t index = (size_t)lw_number_in(order, "index");
    size_t bytes = (size_t)lw_number_in(order, "bytes");
    const struct lw_state *total = lw_step_total(step, index);
    switch ((enum lw_leader_order)lw_number_in(order, "order")) {
    case LW_HALT:
        break;
    case LW_SEND_PARCEL:
        send_parcel(service);
        break;
    case LW_SEND_TOTAL:
        send_value(service->team, total ? total->stored.value : NULL, bytes);
        break;
    case LW_SEND_EXPORT:
        send_value(service->team, lw_step_export(step, index), bytes);
        break;
    case LW_TAKE_EXPORT:
        take_value(service, step, index, bytes);
        break;
    case LW_DISMISS:
        take_results(service, json_object_get(order, "results"));
        return false;
    }
    return true;
}

// Missing iterations must not pass for the loop's end. If rank 0 skips the loop too, it ignores
// the error.
static void raise_for_gap(struct lw_team *team, const struct lw_step *loop)
{
    struct lw_ledger *ledger = &team->run->executor.ledger;
    const struct lw_entry *entry = lw_ledger_entry(ledger, loop);
    struct lw_error error;
    if (!lw_spool_rewind(&team->spool, &error))
        lw_ledger_raise(ledger, loop, &error);
    if (entry->runs == 0 && !(entry->out && entry->out->status) &&
        !lw_cancel_requested(team->ranks->stop)) {
        lw_error_set(&error, LW_CODE_BAD_ARGUMENT,
                     "it was skipped on this rank but not on rank 0, so their conditions differ");
        lw_ledger_raise(ledger, loop, &error);
    }
}

void lw_follower_serve(void *context, const struct lw_step *loop)
{
    struct lw_team *team = context;
    struct service service = {team, &team->run->executor.ledger, .loop = loop};
    raise_for_gap(team, loop);
    lw_ranks_post(
        team->ranks, 0,
        lw_loop_report_of(team->ranks, &team->run->executor, loop, lw_team_share(team, loop)));
    read_ahead(&service);
    for (bool serves = true; serves;) {
        json_t *order = lw_ranks_await(team->ranks, 0);
        serves = obey(&service, order);
        json_decref(order);
    }
    lw_spool_close(&team->spool);
}
