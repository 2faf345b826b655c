// All that the command does about signals.
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "os/file.h"
#include "os/signals.h"
#include "os/thread.h"

static const char *const kernel_faults[] = {
    [LW_FAULT_ACCESS] = "it reached outside its arrays (SIGSEGV)",
    [LW_FAULT_ADDRESS] = "it used a bad address (SIGBUS)",
    [LW_FAULT_INSTRUCTION] = "it trapped, or did what OpenCL leaves undefined (SIGILL)",
    [LW_FAULT_TRAP] = "it trapped (SIGTRAP)",
    [LW_FAULT_ABORT] = "it damaged the driver's memory, or the driver gave up on it (SIGABRT)",
};

// A signal handler can be given nothing but globals.
static _Atomic labwire_graph watched;
static const char *report_path;
static bool reports_batch;
static atomic_flag is_dying = ATOMIC_FLAG_INIT;

static void stop_graph(void)
{
    labwire_stop(watched);
}

void watch_graph(labwire_graph graph)
{
    watched = graph;
    lw_catch_stop_signals(stop_graph);
}

struct crash {
    const char *code;
    enum labwire_status status;
    const char *source[4]; // in pieces that JSON takes as they are
};

// Joins the texts before the NULL into one write, so that no other process's comes between them.
static void put(int descriptor, const char *const *texts)
{
    static char line[2 * PATH_MAX]; // the signal's stack may be small
    char *end = line;
    for (; *texts; texts++)
        end = stpcpy(end, *texts);
    lw_fd_write(descriptor, NULL, (size_t)(end - line), line, NULL, NULL);
}

// Writes what a signal handler can, so that an earlier run's report is not taken for this one's.
static void report_crash(const struct crash *crash)
{
    if (!report_path)
        return;
    int file =
        strcmp(report_path, "-") == 0 ? LW_STDOUT : lw_fd_open(report_path, LW_OPEN_OVERWRITE);
    const char *const *source = crash->source;
    put(file, (const char *[]){reports_batch ? "[" : "",
                               "{\"error\": {\"status\": true, \"code\": ", crash->code,
                               ", \"source\": \"", source[0], source[1], source[2], source[3],
                               "\"}, \"warnings\": [], \"stopped\": false}",
                               reports_batch ? "]\n" : "\n", NULL});
    if (file != LW_STDOUT) // only now, so that a full disk has room in the old blocks
        lw_fd_truncate(file, lw_fd_position(file));
}

// Nothing is cleaned up, since anything may have been written over. Several threads may fault at
// once.
static _Noreturn void die_of(const struct crash *crash)
{
    while (atomic_flag_test_and_set(&is_dying))
        lw_sleep(INFINITY);
    static char file[PATH_MAX];
    labwire_running_library(NULL, 0, file, sizeof file);
    const char *const *source = crash->source;
    put(LW_STDERR, (const char *[]){"error ", crash->code, ": ", source[0], source[1], source[2],
                                    source[3], *file ? ": " : "", file, "\n", NULL});
    report_crash(crash);
    _Exit((int)crash->status);
}

static void explain_fault(enum lw_fault fault)
{
    char name[256] = "";
    labwire_running_library(name, sizeof name, NULL, 0);
    if (*name)
        die_of(&(struct crash){
            "6", LABWIRE_FAILED, {name, " crashed on a file that is probably damaged", "", ""}});
    labwire_running_kernel(watched, name, sizeof name);
    if (*name)
        die_of(&(struct crash){"-359631",
                               LABWIRE_DEVICE_LOST,
                               {"Kernel '", name, "' crashed on the CPU: ", kernel_faults[fault]}});
}

void catch_crashes(const char *report, bool is_batch)
{
    report_path = report;
    reports_batch = is_batch;
    lw_catch_faults(explain_fault);
}
