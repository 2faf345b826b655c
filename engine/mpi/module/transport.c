#include "mpi/transport.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdlib.h>

// Open MPI leaks what it allocates to start and end, in plug-ins that are gone before a leak
// checker could name them.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define MAY_LEAK(statement) (__lsan_disable(), (statement), __lsan_enable())
#else
#define MAY_LEAK(statement) (statement)
#endif

union request {
    MPI_Request mpi;
    struct lw_transfer transfer;
};

_Static_assert(sizeof(union request) == sizeof(struct lw_transfer), "a request must fit");

// MPI is itself global to the process.
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static bool is_ours;
static MPI_Comm ranks; // a copy, so that no message of the host program's is taken for a run's

static bool initialise(struct lw_error *error)
{
    int has_begun = 0;
    int has_ended = 0;
    int level = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (has_ended)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "MPI has been finalised, and cannot start again; for several runs in one "
                       "process, call MPI_Init before the first");
    is_ours = !has_begun;
    int outcome = MPI_SUCCESS;
    if (is_ours)
        MAY_LEAK(outcome = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
    return outcome == MPI_SUCCESS ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "MPI cannot be initialised");
}

static bool start(int *rank, int *size, struct lw_error *error)
{
    if (atomic_flag_test_and_set(&is_taken))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "another run of this process is using MPI");
    if (!initialise(error)) {
        atomic_flag_clear(&is_taken);
        return false;
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
    MPI_Comm_set_errhandler(ranks, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ranks, rank);
    MPI_Comm_size(ranks, size);
    return true;
}

static void end(void)
{
    MPI_Comm_free(&ranks);
    if (is_ours)
        MAY_LEAK(MPI_Finalize());
    atomic_flag_clear(&is_taken);
}

static void find_neighbours(int key, int *index, int *count)
{
    MPI_Comm machine;
    MPI_Comm alike;
    MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_split(machine, key, 0, &alike);
    MPI_Comm_rank(alike, index);
    MPI_Comm_size(alike, count);
    MPI_Comm_free(&alike);
    MPI_Comm_free(&machine);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): is_done completes each request
static struct lw_transfer send_bytes(int to, int channel, const void *bytes, int count)
{
    union request request = {.transfer = {0}};
    MPI_Isend(bytes, count, MPI_BYTE, to, channel, ranks, &request.mpi);
    return request.transfer;
}

static struct lw_transfer receive_bytes(int from, int channel, void *bytes, int count)
{
    union request request = {.transfer = {0}};
    MPI_Irecv(bytes, count, MPI_BYTE, from, channel, ranks, &request.mpi);
    return request.transfer;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static bool is_done(struct lw_transfer *transfer)
{
    union request request = {.transfer = *transfer};
    int done = 0;
    MPI_Test(&request.mpi, &done, MPI_STATUS_IGNORE);
    *transfer = request.transfer;
    return done;
}

// Open MPI looks before it makes progress, so a first probe can miss what has long been sent.
static bool has_arrived(int channel, int *from, int *count)
{
    MPI_Status status;
    int found = 0;
    for (int tries = 0; tries < 2 && !found; tries++)
        MPI_Iprobe(MPI_ANY_SOURCE, channel, ranks, &found, &status);
    if (found) {
        *from = status.MPI_SOURCE;
        MPI_Get_count(&status, MPI_BYTE, count);
    }
    return found;
}

static void abort_job(void)
{
    MPI_Abort(ranks, EXIT_FAILURE);
}

const struct lw_transport lw_transport = {
    .release = LW_RELEASE,
    .start = start,
    .end = end,
    .find_neighbours = find_neighbours,
    .send = send_bytes,
    .receive = receive_bytes,
    .is_done = is_done,
    .has_arrived = has_arrived,
    .abort = abort_job,
};
