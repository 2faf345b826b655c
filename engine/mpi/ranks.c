#include "mpi/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "os/process.h"
#include "os/thread.h"
#include "run/report.h"

enum channel {
    MESSAGES,
    BYTES
};

enum {
    MOST_AT_ONCE = 1 << 30, // MPI counts in int
    SHORTEST_NAP_MICROSECONDS = 10,
    LONGEST_NAP_MICROSECONDS = 5000,
    NAPS_IN_A_WAIT = 16, // so that sleeping lengthens a wait by 1/16 at most
};

// A message that is on its way.
struct lw_outgoing {
    char *text;
    struct lw_transfer transfer;
    struct lw_outgoing *next;
};

int64_t lw_number_in(const json_t *message, const char *key)
{
    return json_integer_value(json_object_get(message, key));
}

bool lw_flag_in(const json_t *message, const char *key)
{
    return json_is_true(json_object_get(message, key));
}

const char *lw_text_in(const json_t *message, const char *key)
{
    const char *text = json_string_value(json_object_get(message, key));
    return text ? text : "";
}

void lw_ranks_abort(const struct lw_ranks *ranks)
{
    ranks->transport->abort();
    abort();
}

void *lw_ranks_require(const struct lw_ranks *ranks, void *allocated)
{
    if (!allocated)
        lw_ranks_abort(ranks);
    return allocated;
}

void lw_ranks_post(struct lw_ranks *ranks, int to, json_t *message)
{
    struct lw_outgoing *outgoing = lw_ranks_require(ranks, malloc(sizeof *outgoing));
    outgoing->text = lw_ranks_require(ranks, json_dumps(message, JSON_COMPACT));
    outgoing->transfer =
        ranks->transport->send(to, MESSAGES, outgoing->text, (int)strlen(outgoing->text));
    outgoing->next = ranks->outgoing;
    ranks->outgoing = outgoing;
    json_decref(message);
}

static void forget_delivered(struct lw_ranks *ranks)
{
    for (struct lw_outgoing **link = &ranks->outgoing; *link;) {
        struct lw_outgoing *outgoing = *link;
        if (!ranks->transport->is_done(&outgoing->transfer)) {
            link = &outgoing->next;
            continue;
        }
        *link = outgoing->next;
        free(outgoing->text);
        free(outgoing);
    }
}

static void back_off(double since)
{
    double microseconds = 1e6 * (lw_clock_seconds() - since) / NAPS_IN_A_WAIT;
    lw_sleep(1e-6 * fmin(fmax(microseconds, SHORTEST_NAP_MICROSECONDS), LONGEST_NAP_MICROSECONDS));
}

static void complete(const struct lw_ranks *ranks, struct lw_transfer transfer)
{
    for (double since = lw_clock_seconds(); !ranks->transport->is_done(&transfer);)
        back_off(since);
}

static void collect(struct lw_ranks *ranks, int from, int count)
{
    char *text = lw_ranks_require(ranks, malloc((size_t)count));
    complete(ranks, ranks->transport->receive(from, MESSAGES, text, count));
    json_t *message = lw_ranks_require(ranks, json_loadb(text, (size_t)count, 0, NULL));
    free(text);
    if (lw_flag_in(message, "stop"))
        lw_cancel_request(ranks->stop);
    else if (json_array_append(json_array_get(ranks->inboxes, (size_t)from), message) != 0)
        lw_ranks_abort(ranks);
    json_decref(message);
}

static void spread_stop(struct lw_ranks *ranks)
{
    if (ranks->stop_is_known || !lw_cancel_requested(ranks->stop))
        return;
    ranks->stop_is_known = true;
    for (int other = 0; other < ranks->size; other++)
        if ((other == 0) != (ranks->rank == 0))
            lw_ranks_post(ranks, other, json_pack("{sb}", "stop", true));
}

static void exchange_messages(struct lw_ranks *ranks)
{
    for (int from = 0, count = 0; ranks->transport->has_arrived(MESSAGES, &from, &count);)
        collect(ranks, from, count);
    spread_stop(ranks);
    forget_delivered(ranks);
}

bool lw_ranks_poll(struct lw_ranks *ranks)
{
    double now = lw_clock_seconds();
    if (now < ranks->next_poll)
        return false;
    ranks->next_poll = now + 1e-6 * LONGEST_NAP_MICROSECONDS;
    exchange_messages(ranks);
    return true;
}

void lw_ranks_nap(struct lw_ranks *ranks, double since)
{
    back_off(since);
    exchange_messages(ranks);
}

json_t *lw_ranks_take(struct lw_ranks *ranks, int from)
{
    json_t *inbox = json_array_get(ranks->inboxes, (size_t)from);
    json_t *message = json_incref(json_array_get(inbox, 0));
    json_array_remove(inbox, 0);
    return message;
}

json_t *lw_ranks_await(struct lw_ranks *ranks, int from)
{
    exchange_messages(ranks);
    json_t *message = NULL;
    for (double since = lw_clock_seconds(); !(message = lw_ranks_take(ranks, from));)
        lw_ranks_nap(ranks, since);
    return message;
}

void lw_ranks_send(struct lw_ranks *ranks, int to, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += MOST_AT_ONCE)
        complete(ranks, ranks->transport->send(to, BYTES, (const char *)bytes + done,
                                               (int)MIN(count - done, MOST_AT_ONCE)));
}

void lw_ranks_receive(struct lw_ranks *ranks, int from, void *bytes, size_t count)
{
    for (size_t done = 0; done < count; done += MOST_AT_ONCE)
        complete(ranks, ranks->transport->receive(from, BYTES, (char *)bytes + done,
                                                  (int)MIN(count - done, MOST_AT_ONCE)));
}

static json_t *readiness_of(const struct lw_ranks *ranks, const struct lw_readiness *own)
{
    const struct lw_diagnostic *problem = own->problem;
    return json_pack("{so sb sI si si so}", "name", lw_json_text(ranks->name), "ready",
                     own->is_ready, "fingerprint", (json_int_t)own->fingerprint, "severity",
                     problem ? (int)problem->severity : LW_SEVERITY_DATA, "code",
                     problem ? problem->code : LW_CODE_OUT_OF_MEMORY, "problem",
                     lw_json_text(problem ? problem->message : ""));
}

static void compare(const struct lw_readiness *own, const json_t *other,
                    struct lw_mismatch *mismatch)
{
    const char *name = lw_text_in(other, "name");
    const char *problem = lw_text_in(other, "problem");
    bool is_ready = lw_flag_in(other, "ready");
    if (is_ready && (uint64_t)lw_number_in(other, "fingerprint") == own->fingerprint)
        return;
    mismatch->severity = (enum lw_severity)lw_number_in(other, "severity");
    if (*problem || !is_ready)
        lw_error_set(&mismatch->error, (int)lw_number_in(other, "code"), "%s: %s", name,
                     *problem ? problem : "the host is out of memory");
    else
        lw_error_set(&mismatch->error, LW_CODE_BAD_ARGUMENT,
                     "%s, has other work than rank 0; each rank needs the same graph, options and "
                     "data files",
                     name);
}

bool lw_ranks_agree(struct lw_ranks *ranks, const struct lw_readiness *own,
                    struct lw_mismatch *mismatch)
{
    *mismatch = (struct lw_mismatch){0};
    if (ranks->rank > 0) {
        lw_ranks_post(ranks, 0, readiness_of(ranks, own));
        json_t *verdict = lw_ranks_await(ranks, 0);
        bool starts = lw_flag_in(verdict, "start");
        json_decref(verdict);
        return starts;
    }
    for (int rank = 1; rank < ranks->size; rank++) {
        json_t *other = lw_ranks_await(ranks, rank);
        if (own->is_ready && !mismatch->error.message[0])
            compare(own, other, mismatch);
        json_decref(other);
    }
    bool starts = own->is_ready && !mismatch->error.message[0];
    for (int rank = 1; rank < ranks->size; rank++)
        lw_ranks_post(ranks, rank, json_pack("{sb}", "start", starts));
    return starts;
}

static const struct lw_transport *load_transport(struct lw_error *error)
{
    static const struct lw_module module = {
        .name = "mpi",
        .title = "the MPI module",
        .folder = "engine/mpi/module",
        .symbol = "lw_transport",
        .cure = "install the package labwire-mpi, or Open MPI (libopenmpi-dev) and build Labwire "
                "again"};
    return lw_module_load(&module, error);
}

// Tasks of one launcher that MPI cannot connect would each do all the work, into the same files.
static bool is_whole_job(int size, struct lw_error *error)
{
    static const char *const counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < LW_COUNT(counts) && size == 1; i++) {
        const char *count = getenv(counts[i]);
        if (count)
            return strtol(count, NULL, 10) <= 1 ||
                   lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "%s is %s, but MPI sees only this process; use the mpirun of the MPI "
                           "that Labwire was built with, or srun --mpi=pmix",
                           counts[i], count);
    }
    return true;
}

// Ranks that the launcher has left on the same cores of a machine divide those among them.
static void take_share_of_cores(struct lw_ranks *ranks)
{
    int index = 0;
    int count = 1;
    ranks->cores = lw_thread_cores();
    ranks->transport->find_neighbours((int)(lw_hash(&ranks->cores, sizeof ranks->cores) % INT_MAX),
                                      &index, &count);
    lw_thread_share_cores(&ranks->cores, index, count);
}

struct lw_ranks *lw_ranks_open(struct lw_cancel *stop, struct lw_error *error)
{
    struct lw_ranks own = {.transport = load_transport(error), .stop = stop};
    if (!own.transport || !own.transport->start(&own.rank, &own.size, error))
        return NULL;
    if (!is_whole_job(own.size, error)) {
        own.transport->end();
        return NULL;
    }
    int neighbours = 0;
    own.transport->find_neighbours(0, &own.local_rank, &neighbours);
    take_share_of_cores(&own);
    snprintf(own.name, sizeof own.name, "rank %d, on %s", own.rank, lw_host_name().text);
    own.inboxes = json_array();
    for (int rank = 0; rank < own.size; rank++)
        if (json_array_append_new(own.inboxes, json_array()) != 0)
            lw_ranks_abort(&own);
    return memcpy(lw_ranks_require(&own, malloc(sizeof own)), &own, sizeof own);
}

// These are each rank's last messages, so that none is still on its way at the end.
static json_t *exchange_outcome(struct lw_ranks *ranks, json_t *outcome)
{
    if (ranks->rank > 0) {
        json_decref(outcome);
        outcome = lw_ranks_await(ranks, 0);
        ranks->stop_is_known = true;
        lw_ranks_post(ranks, 0, json_object());
        return outcome;
    }
    ranks->stop_is_known = true;
    for (int rank = 1; rank < ranks->size; rank++)
        lw_ranks_post(ranks, rank, json_incref(outcome));
    for (int rank = 1; rank < ranks->size; rank++)
        json_decref(lw_ranks_await(ranks, rank));
    return outcome;
}

json_t *lw_ranks_close(struct lw_ranks *ranks, json_t *outcome)
{
    outcome = exchange_outcome(ranks, lw_ranks_require(ranks, outcome));
    for (double since = lw_clock_seconds(); ranks->outgoing;)
        lw_ranks_nap(ranks, since);
    ranks->transport->end();
    lw_thread_set_cores(&ranks->cores);
    json_decref(ranks->inboxes);
    free(ranks);
    return outcome;
}
