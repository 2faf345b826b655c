#include "signals.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "os/file.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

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
static _Atomic labwire_graph watched;
static atomic_int stopped_by;
static atomic_bool has_hung_up;
static const char *report_path;
static bool reports_batch;
static struct sigaction earlier[COUNT(faults)];
static atomic_flag is_dying = ATOMIC_FLAG_INIT;

void ignore_write_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void request_stop(int number)
{
    if (number == SIGHUP) // a lost terminal sends it more than once, and nobody is in a hurry
        has_hung_up = true;
    else if (atomic_exchange(&stopped_by, number) != 0)
        die_by(number);
    labwire_stop(watched);
}

void watch_graph(labwire_graph graph)
{
    watched = graph;
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction on_hang_up; // nohup has it ignored
    if (sigaction(SIGHUP, NULL, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void pass_on_stop_signal(void)
{
    if (stopped_by || has_hung_up)
        die_by(stopped_by ? stopped_by : SIGHUP);
}

static struct iovec piece(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

struct crash {
    const char *code;
    enum labwire_status status;
    const char *source[4]; // in pieces that JSON takes as they are
};

static void put(int descriptor, const char *before, const struct crash *crash, const char *between,
                const char *after)
{
    const struct iovec pieces[] = {piece(before),           piece(crash->code),
                                   piece(between),          piece(crash->source[0]),
                                   piece(crash->source[1]), piece(crash->source[2]),
                                   piece(crash->source[3]), piece(after)};
    (void)!writev(descriptor, pieces, COUNT(pieces));
}

// Writes what a signal handler can, so that an earlier run's report is not taken for this one's.
static void report_crash(const struct crash *crash)
{
    if (!report_path)
        return;
    int file =
        strcmp(report_path, "-") == 0 ? LW_STDOUT : lw_fd_open(report_path, LW_OPEN_OVERWRITE);
    if (reports_batch)
        (void)!write(file, "[", 1);
    put(file, "{\"error\": {\"status\": true, \"code\": ", crash, ", \"source\": \"",
        "\"}, \"warnings\": [], \"stopped\": false}");
    const char *end = reports_batch ? "]\n" : "\n";
    (void)!write(file, end, strlen(end));
    if (file != LW_STDOUT) // only now, so that a full disk has room in the old blocks
        (void)!ftruncate(file, lseek(file, 0, SEEK_CUR));
}

// Nothing is cleaned up, since anything may have been written over. Several threads may fault at
// once.
static _Noreturn void die_of(const struct crash *crash)
{
    while (atomic_flag_test_and_set(&is_dying))
        pause();
    static char file[PATH_MAX]; // the signal's stack may be small
    labwire_running_library(NULL, 0, file, sizeof file);
    put(LW_STDERR, "error ", crash, ": ", *file ? ": " : "");
    const struct iovec end[] = {piece(file), piece("\n")};
    (void)!writev(LW_STDERR, end, COUNT(end));
    report_crash(crash);
    _exit((int)crash->status);
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    size_t fault = 0;
    while (faults[fault].number != number)
        fault++;
    char name[256] = "";
    labwire_running_library(name, sizeof name, NULL, 0);
    if (*name)
        die_of(&(struct crash){
            "6", LABWIRE_FAILED, {name, " crashed on a file that is probably damaged", "", ""}});
    labwire_running_kernel(watched, name, sizeof name);
    if (*name)
        die_of(&(struct crash){"-359631",
                               LABWIRE_DEVICE_LOST,
                               {"Kernel '", name, "' crashed on the CPU: ", faults[fault].cause}});

    // A faulting instruction runs again on return; a signal that was sent must be sent again.
    sigaction(number, &earlier[fault], NULL);
    earlier[fault] = (struct sigaction){.sa_handler = SIG_DFL}; // should that one hand it back
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

void catch_crashes(const char *report, bool is_batch)
{
    report_path = report;
    reports_batch = is_batch;
    const struct sigaction action = {.sa_sigaction = handle_fault,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT(faults); i++)
        sigaction(faults[i].number, &action, &earlier[i]);
}
