// The run object, which a labwire_graph stands for. Every check, query and run works on it.
#pragma once

#include <fenv.h>

#include "api/each.h"
#include "api/instance.h"
#include "api/messages.h"
#include "api/options.h"
#include "device/device_cache.h"
#include "os/text.h"
#include "os/thread.h"

enum lw_stage {
    LW_STAGE_OPEN,
    LW_STAGE_CHECKING, // by a check or a query, and then open again
    LW_STAGE_STARTING, // being checked and planned for its run
    LW_STAGE_PLANNED,  // the endpoints exist
    LW_STAGE_READY,    // labwire_start may return
    LW_STAGE_ENDED,
};

// The figures of labwire_progress. The run writes them at every step, so they have their own lock.
struct lw_progress {
    lw_mutex lock;
    double began, loop_began; // times of lw_clock_seconds; 0 before the start
    int rank;                 // 0 without `mpi`
    size_t files, files_done; // 0 without `each`
    char loop[64];            // the id of the outermost loop that is running, or empty
    int64_t iterations;       // that the loop has done
    int64_t length;           // the most that the loop can have; 0 if that is not known
};

// Text that grows on the heap. Zeroed is empty.
struct lw_log {
    char *text;
    size_t length;
};

struct lw_run_object {
    // Any thread may use these.
    struct lw_cancel stop;
    _Atomic enum lw_stage stage;              // changes under the lock
    struct lw_endpoints endpoints;            // from LW_STAGE_PLANNED on
    const struct lw_runtime *_Atomic runtime; // of the instance, or NULL
    struct lw_progress progress;

    // The lock guards these.
    lw_mutex lock;
    lw_condition changed; // signalled when the stage changes
    lw_thread worker;     // the thread of the latest check, query or run
    bool has_own_thread, was_ready;
    enum labwire_status outcome;
    json_t *cluster; // of the outcome, or NULL
    struct lw_log messages, answer;
    struct lw_phrase why;

    // These change only under the lock and in LW_STAGE_OPEN, so the worker needs no lock for them.
    struct lw_arena *arena; // owns the options' texts
    struct lw_options options;
    labwire_listener listener;
    void *context;

    // Only the worker uses these, for one check, query or run.
    struct lw_instance instance;       // made anew for each file of a batch and each trial of a fit
    struct lw_diagnostics diagnostics; // that belong to no instance; its arena outlasts them all
    struct lw_each each;
    struct lw_pool *pool;
    struct lw_device_cache device_cache; // keeps the devices open between the files of a batch
    struct lw_ranks *ranks;              // NULL without `mpi`
    struct lw_error obstacle;            // why this rank cannot run, if it has a code
    bool is_muted;                       // messages are dropped
    enum labwire_status status;          // the run's worst so far
    json_t *failure;                     // the cluster of the first failure that was told, or NULL
    json_t *report;                      // once the run has ended; a list with `each`
};

// A handle is a number that stands for an object. A stale one finds nothing, and none is given
// twice. No lw_handle_ call takes a lock, so a signal handler may enter and leave.

// 0 if there is no room for another.
int32_t lw_handle_open(void *object);

// The object, which stays until the matching leave. NULL if the handle is not open.
void *lw_handle_enter(int32_t handle);
void lw_handle_leave(int32_t handle);

// Keeps all other threads from entering. The caller must have entered. False if another thread has
// shut the handle.
bool lw_handle_shut(int32_t handle);

// Call after lw_handle_shut, in place of lw_handle_leave. Waits until the others have left, and
// forgets the handle.
void lw_handle_close(int32_t handle);

// Returns `body`, in which `open` is the handle's graph. No other thread can free that meanwhile.
#define LW_WITH_GRAPH(handle, body)                       \
    struct lw_run_object *open = lw_handle_enter(handle); \
    if (!open)                                            \
        return LABWIRE_BAD_HANDLE;                        \
    enum labwire_status outcome_of_call = (body);         \
    lw_handle_leave(handle);                              \
    return (int32_t)outcome_of_call

// Notes the reason for labwire_why, and returns `status`. The lock must not be held.
LW_PRINTF(3)
enum labwire_status lw_decline(struct lw_run_object *graph, enum labwire_status status,
                               const char *format, ...);

// Declines a name that is none of the valid ones, with a suggestion or else their list.
enum labwire_status lw_decline_name(struct lw_run_object *graph, const char *noun,
                                    const char *typed, const char *const *names, size_t count);

// Gives the latest outcome, with its cluster's source as the reason for labwire_why.
enum labwire_status lw_give_outcome(struct lw_run_object *graph);

// Takes the lock if the graph is in LW_STAGE_OPEN; otherwise declines `call`.
enum labwire_status lw_lock_before_start(struct lw_run_object *graph, const char *call);

// As lw_lock_before_start, and then makes this thread the worker of a new check, query or run.
enum labwire_status lw_lock_and_begin(struct lw_run_object *graph, const char *call,
                                      enum lw_stage stage);

// The worker moves the graph on to this stage. lw_conclude takes over `cluster`.
void lw_advance(struct lw_run_object *graph, enum lw_stage stage);
void lw_conclude(struct lw_run_object *graph, enum lw_stage stage, enum labwire_status outcome,
                 json_t *cluster);

// Frees the worker's fields. A run keeps them until the graph is closed, since a program may still
// pull its blocks.
void lw_release_work(struct lw_run_object *graph);

// Whether the caller is the worker, inside the listener, and so cannot wait for the graph.
bool lw_is_listener(struct lw_run_object *graph);

// Starts the threads that share out a large read.
bool lw_start_pool(struct lw_run_object *graph, struct lw_error *error);

// What holds up the run, to follow a timeout's message; empty if that is not known. `wanted` is
// what the call waited for, or NULL for the run's end.
struct lw_phrase lw_timeout_reason(struct lw_run_object *graph, struct lw_endpoint *wanted);

// A thread's locale and floating-point modes. A program's own would change the engine's numbers,
// or trap on them.
struct lw_numerics {
    lw_locale locale;
    fenv_t arithmetic;
};

// Gives this thread the C locale and default arithmetic, and returns what it had.
struct lw_numerics lw_numerics_reset(void);
void lw_numerics_restore(const struct lw_numerics *numerics);

// A deadline for lw_condition_wait. A negative timeout gives infinity.
double lw_deadline_in(int32_t milliseconds);

// The caller's buffer for a text.
struct lw_text_out {
    char *text;
    int32_t capacity;
    int32_t *needed; // may be NULL
};

// Copies what fits, and never cuts a character in two. NULL is empty. Safe in a signal handler.
enum labwire_status lw_copy_text(struct lw_text_out out, const char *text);
