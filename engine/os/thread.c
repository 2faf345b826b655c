#include "os/thread.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "os/libc.h"

void lw_sleep(double seconds)
{
    struct timespec time = lw_timespec(seconds);
    nanosleep(&time, NULL);
}

void lw_yield(void)
{
    sched_yield();
}

int lw_thread_start(lw_thread *thread, void *(*run)(void *argument), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < LW_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

void lw_thread_join(lw_thread thread)
{
    pthread_join(thread, NULL);
}

lw_thread lw_thread_self(void)
{
    return pthread_self();
}

bool lw_thread_is_self(lw_thread thread)
{
    return pthread_equal(thread, pthread_self());
}

long lw_thread_number(void)
{
    return gettid();
}

void lw_thread_keep_directory(void)
{
    (void)unshare(CLONE_FS);
}

size_t lw_thread_stack_bytes(void)
{
    size_t bytes = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

void lw_mutex_init(lw_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void lw_mutex_init_spinning(lw_mutex *mutex)
{
    *mutex = (lw_mutex)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

void lw_mutex_destroy(lw_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void lw_condition_init(lw_condition *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void lw_condition_destroy(lw_condition *condition)
{
    pthread_cond_destroy(condition);
}

bool lw_condition_wait(lw_condition *condition, lw_mutex *mutex, double deadline)
{
    if (isinf(deadline))
        return pthread_cond_wait(condition, mutex) == 0;
    struct timespec time = lw_timespec(deadline);
    return pthread_cond_timedwait(condition, mutex, &time) == 0;
}
