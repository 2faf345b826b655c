// Threads, locks, conditions and the clock.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

typedef pthread_t lw_thread;
typedef pthread_mutex_t lw_mutex;
typedef pthread_cond_t lw_condition;
typedef pthread_once_t lw_once;

// For a static mutex, which needs no lw_mutex_init, and for an lw_once.
#define LW_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define LW_ONCE_INIT PTHREAD_ONCE_INIT

// Seconds since some moment, on a clock that is never set.
static inline double lw_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// For use within engine/os. Times over 2^62 seconds are cut to that.
static inline struct timespec lw_timespec(double seconds)
{
    seconds = seconds < 0x1p62 ? seconds : 0x1p62;
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

// Sleeps for so long, or less if a signal's handler runs on this thread.
void lw_sleep(double seconds);

// Lets another thread that is ready have this core.
void lw_yield(void);

// Zero, or an errno value. The thread blocks every signal but those of its own faults, so a host
// program's handlers never run on it.
int lw_thread_start(lw_thread *thread, void *(*run)(void *argument), void *argument);
void lw_thread_join(lw_thread thread);

lw_thread lw_thread_self(void);
bool lw_thread_is_self(lw_thread thread);

// A number that no other running thread has, in any process.
long lw_thread_number(void);

// Lets the calling thread, and those that it starts, keep their working directory when the rest of
// the process changes its own. It does nothing where a sandbox forbids that.
void lw_thread_keep_directory(void);

// The address space that a new thread's stack takes.
size_t lw_thread_stack_bytes(void);

// Calls `run` once for each `once`. Every caller waits until that call has returned.
static inline void lw_call_once(lw_once *once, void (*run)(void))
{
    pthread_once(once, run);
}

void lw_mutex_init(lw_mutex *mutex);

// For a mutex that is held very briefly: a thread that finds it locked spins before it sleeps.
void lw_mutex_init_spinning(lw_mutex *mutex);

void lw_mutex_destroy(lw_mutex *mutex);

static inline void lw_mutex_lock(lw_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

static inline void lw_mutex_unlock(lw_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void lw_condition_init(lw_condition *condition);
void lw_condition_destroy(lw_condition *condition);

// Waits until it is woken, or until `deadline`, a time of lw_clock_seconds that may be INFINITY.
// False if the deadline has passed. It may also return true for no reason.
bool lw_condition_wait(lw_condition *condition, lw_mutex *mutex, double deadline);

static inline void lw_condition_signal(lw_condition *condition)
{
    pthread_cond_signal(condition);
}

static inline void lw_condition_broadcast(lw_condition *condition)
{
    pthread_cond_broadcast(condition);
}
