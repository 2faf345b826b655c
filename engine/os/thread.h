// Keeps a host program's signals and locale out of the engine's threads.
#pragma once

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>

// As pthread_create. The thread blocks every signal but those of its own faults.
int lw_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

// The address space that a new thread's stack takes.
size_t lw_thread_stack_bytes(void);

// Makes this thread read and write numbers with a point. Gives what uselocale takes to undo that.
locale_t lw_use_c_locale(void);

void lw_condition_init(pthread_cond_t *condition);

// Waits, on a condition from lw_condition_init, until a time of lw_clock_seconds, which may be
// infinite. False if that has passed.
bool lw_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);
