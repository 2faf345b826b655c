#include "os/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "os/libc.h"

static const int faults[] = {[LW_FAULT_ACCESS] = SIGSEGV,
                             [LW_FAULT_ADDRESS] = SIGBUS,
                             [LW_FAULT_INSTRUCTION] = SIGILL,
                             [LW_FAULT_TRAP] = SIGTRAP,
                             [LW_FAULT_ABORT] = SIGABRT};

// A signal handler can be given nothing but globals.
static void (*_Atomic on_stop)(void);
static void (*_Atomic on_fault)(enum lw_fault fault);
static atomic_int stopped_by;
static atomic_bool has_hung_up;
static struct sigaction earlier[LW_COUNT(faults)];

void lw_ignore_write_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_stop(int number)
{
    if (number == SIGHUP) // a lost terminal sends several, so a second must not kill
        has_hung_up = true;
    else if (atomic_exchange(&stopped_by, number) != 0)
        die_by(number);
    on_stop();
}

void lw_catch_stop_signals(void (*stop)(void))
{
    on_stop = stop;
    struct sigaction action = {.sa_handler = handle_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction on_hang_up; // under nohup, SIGHUP stays ignored
    if (sigaction(SIGHUP, NULL, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void lw_pass_on_stop_signal(void)
{
    if (stopped_by || has_hung_up)
        die_by(stopped_by ? stopped_by : SIGHUP);
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    enum lw_fault fault = 0;
    while (faults[fault] != number)
        fault++;
    on_fault(fault);

    // A faulting instruction runs again on return; a signal that was sent must be sent again.
    sigaction(number, &earlier[fault], NULL);
    earlier[fault] = (struct sigaction){.sa_handler = SIG_DFL}; // in case that handler calls ours
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

void lw_catch_faults(void (*handler)(enum lw_fault fault))
{
    on_fault = handler;
    const struct sigaction action = {.sa_sigaction = handle_fault,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < LW_COUNT(faults); i++) {
        struct sigaction before;
        if (sigaction(faults[i], &action, &before) == 0 && before.sa_sigaction != handle_fault)
            earlier[i] = before;
    }
}
