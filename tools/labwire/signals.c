#include "signals.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/crash_context.h"
#include "base/terminal.h"

static const struct {
    int number;
    const char *cause; // in a kernel
} faults[] = {
    {SIGSEGV, "it reached outside its arrays (SIGSEGV)"},
    {SIGBUS, "it used a bad address (SIGBUS)"},
    {SIGILL, "it trapped, or did what OpenCL leaves undefined (SIGILL)"},
    {SIGTRAP, "it trapped (SIGTRAP)"},
    {SIGABRT, "it damaged the driver's memory, or the driver gave up on it (SIGABRT)"},
};

// A signal handler can be given nothing but globals.
static const struct lw_options *_Atomic asked;
static const struct work *_Atomic watched;
static struct sigaction earlier[LW_COUNT(faults)];
static atomic_flag is_dying = ATOMIC_FLAG_INIT;

static struct iovec piece(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

struct crash {
    const char *code;
    enum labwire_status status;
    const char *source[4]; // in pieces that JSON takes as they are
    const char *file;      // for the terminal alone, or NULL
};

static void put(int descriptor, const char *before, const struct crash *crash, const char *between,
                const char *after)
{
    const struct iovec pieces[] = {piece(before),           piece(crash->code),
                                   piece(between),          piece(crash->source[0]),
                                   piece(crash->source[1]), piece(crash->source[2]),
                                   piece(crash->source[3]), piece(after)};
    (void)!writev(descriptor, pieces, LW_COUNT(pieces));
}

// All that a signal handler can do, so that an earlier run's report is not taken for this one's.
static void report_crash(const struct lw_options *options, const struct crash *crash)
{
    if (!options || !options->report)
        return;
    int file = strcmp(options->report, "-") == 0
                   ? STDOUT_FILENO
                   : open(options->report, O_WRONLY | O_CREAT, DEFFILEMODE);
    if (options->each)
        (void)!write(file, "[", 1);
    put(file, "{\"error\": {\"status\": true, \"code\": ", crash, ", \"source\": \"",
        "\"}, \"warnings\": [], \"stopped\": false}");
    const char *end = options->each ? "]\n" : "\n";
    (void)!write(file, end, strlen(end));
    if (file != STDOUT_FILENO) // only now, so that a full disk has room in the old blocks
        (void)!ftruncate(file, lseek(file, 0, SEEK_CUR));
}

// Nothing is cleaned up, since anything may have been written over. Several threads may fault at
// once.
static _Noreturn void die_of(const struct crash *crash)
{
    while (atomic_flag_test_and_set(&is_dying))
        pause();
    put(STDERR_FILENO, "error ", crash, ": ", crash->file ? ": " : "");
    static char file[PATH_MAX]; // the signal's stack may be small
    lw_escape_controls(crash->file ? crash->file : "", file, sizeof file);
    const struct iovec end[] = {piece(file), piece("\n")};
    (void)!writev(STDERR_FILENO, end, LW_COUNT(end));
    report_crash(asked, crash);
    _exit((int)crash->status);
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    size_t fault = 0;
    while (faults[fault].number != number)
        fault++;
    struct lw_suspect suspect = lw_suspect();
    if (suspect.library)
        die_of(&(struct crash){
            "6",
            LABWIRE_FAILED,
            {suspect.library, " crashed on a file that is probably damaged", "", ""},
            suspect.file});
    const struct work *work = watched;
    const char *kernel = work ? work->running_kernel(work->context) : NULL;
    if (kernel)
        die_of(&(struct crash){"-359631",
                               LABWIRE_DEVICE_LOST,
                               {"Kernel '", kernel, "' crashed on the CPU: ", faults[fault].cause},
                               NULL});

    // A faulting instruction runs again on return; a signal that was sent must be sent again.
    sigaction(number, &earlier[fault], NULL);
    earlier[fault] = (struct sigaction){.sa_handler = SIG_DFL}; // should that one hand it back
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

static void take_signals(void)
{
    const struct sigaction action = {.sa_sigaction = handle_fault,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < LW_COUNT(faults); i++) {
        struct sigaction before;
        if (sigaction(faults[i].number, &action, &before) == 0 &&
            before.sa_sigaction != handle_fault)
            earlier[i] = before;
    }
}

void catch_crashes(const struct lw_options *options)
{
    asked = options;
    if (options)
        take_signals();
}

// MPI may have taken the signals since.
void watch_kernels(const struct work *work)
{
    watched = work;
    if (work)
        take_signals();
}
