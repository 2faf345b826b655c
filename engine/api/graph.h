// What a labwire_graph stands for, and what the calls on it share.
#pragma once

#include <fenv.h>

#include "api/handles.h"
#include "api/runner.h"
#include "base/thread.h"

enum lw_stage {
    LW_STAGE_OPEN,
    LW_STAGE_CHECKING, // and then open again
    LW_STAGE_STARTING, // being checked and planned
    LW_STAGE_PLANNED,  // it has its connectors
    LW_STAGE_READY,    // labwire_start may return
    LW_STAGE_ENDED,
};

struct lw_open_graph {
    struct lw_cancel stop;
    struct lw_runner *_Atomic runner;
    _Atomic enum lw_stage stage; // changes under the lock
    struct lw_endpoints connectors;

    pthread_mutex_t lock; // of what follows
    pthread_cond_t changed;

    // These change only while it is open.
    struct lw_arena *arena;
    struct lw_options options;
    LW_LIST(const char *) settings;
    labwire_listener listener;
    void *context;

    pthread_t worker; // that checks or runs it, from LW_STAGE_CHECKING on
    bool has_own_thread, was_ready;

    enum labwire_status outcome;
    json_t *cluster; // or NULL
    char *messages;
    size_t message_bytes;
    struct lw_phrase why;
};

// Returns `body`, in which `open` is the handle's graph. No other thread can free that meanwhile.
#define LW_WITH_GRAPH(handle, body)                       \
    struct lw_open_graph *open = lw_handle_enter(handle); \
    if (!open)                                            \
        return LABWIRE_BAD_HANDLE;                        \
    enum labwire_status outcome_of_call = (body);         \
    lw_handle_leave(handle);                              \
    return (int32_t)outcome_of_call

// Notes why a call gives this status, and gives it. The lock must not be held.
LW_PRINTF(3)
enum labwire_status lw_decline(struct lw_open_graph *graph, enum labwire_status status,
                               const char *format, ...);

// Takes the lock if the graph is open and not being checked; otherwise refuses `call`.
enum labwire_status lw_lock_before_start(struct lw_open_graph *graph, const char *call);

// Whether the caller is the graph's listener, which cannot wait for it.
bool lw_is_listener(struct lw_open_graph *graph);

// The options' listener. It keeps the message, and hands it on.
void lw_hear(void *context, int32_t kind, const char *text);

// What holds up the run, to follow a timeout's message; empty if that is not known. `wanted` is
// what the call waited for, or NULL for the run's end.
struct lw_phrase lw_holdup(struct lw_open_graph *graph, struct lw_endpoint *wanted);

// What a program's thread has set that would change the engine's numbers, or trap on them.
struct lw_habits {
    locale_t locale;
    fenv_t arithmetic;
};

// Gives this thread the C locale and default arithmetic, until they are resumed.
struct lw_habits lw_suspend_habits(void);
void lw_resume_habits(const struct lw_habits *habits);

// For lw_condition_wait.
double lw_deadline_in(int32_t milliseconds);
