// In a trace, the host and each device are a process, and each slot's reads and its queue are a
// thread. Ids and type names are plain ASCII, and need no escapes.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "os/file.h"
#include "run/report.h"

// The host's threads: the run's own, and then the reads into each slot.
enum {
    RUN_THREAD = 1,
    FIRST_SLOT_THREAD
};

static const char *const categories[LW_ACTIVITY_COUNT] = {[LW_READING] = "read",
                                                          [LW_DOWNLOADING] = "download",
                                                          [LW_COMPUTING] = "compute",
                                                          [LW_UPLOADING] = "upload",
                                                          [LW_WRITING] = "write"};

static size_t process_of(const struct lw_resource *device)
{
    return device ? 2 + device->index : 1;
}

static void name_thread(FILE *file, size_t process, size_t thread, const char *name)
{
    fprintf(file,
            ",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %zu, \"tid\": %zu, "
            "\"args\": {\"name\": \"%s\"}}",
            process, thread, name);
}

static void name_process(FILE *file, const struct lw_resource *device, const char *name)
{
    fprintf(file,
            "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %zu, \"tid\": 0, "
            "\"args\": {\"name\": \"%s\"}}",
            device ? "," : "", process_of(device), name);
    for (size_t slot = 0; slot < LW_MAX_SLOTS; slot++) {
        struct lw_phrase thread = {""};
        lw_phrase_add(&thread, device ? "slot %zu" : "reads into slot %zu", slot);
        name_thread(file, process_of(device), FIRST_SLOT_THREAD + slot, thread.text);
    }
}

// Whole nanoseconds, since a host program's locale may write a decimal comma.
static void print_microseconds(FILE *file, const char *key, double seconds)
{
    int64_t nanoseconds = seconds > 0 ? (int64_t)(seconds * 1e9) : 0;
    fprintf(file, ", \"%s\": %" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

static void print_interval(FILE *file, const struct lw_timed_interval *interval, double began)
{
    const struct lw_instruction *instruction = interval->instruction;
    const struct lw_resource *device = instruction ? instruction->device : NULL;
    bool has_own_thread = device || (instruction && lw_instruction_reads_blocks(instruction));
    fprintf(file,
            ",\n{\"ph\": \"X\", \"name\": \"%s\", \"cat\": \"%s\", \"pid\": %zu, \"tid\": %zu",
            interval->step->id, instruction ? categories[lw_activity_of(instruction)] : "node",
            process_of(device), has_own_thread ? FIRST_SLOT_THREAD + interval->slot : RUN_THREAD);
    print_microseconds(file, "ts", interval->began - began);
    print_microseconds(file, "dur", interval->ended - interval->began);
    fprintf(file, ", \"args\": {\"type\": \"%s\"", interval->step->type_name);
    if (instruction && interval->step->loop && instruction->span != LW_SPAN_DEFERRED &&
        instruction->phase != LW_PHASE_COMPLETE)
        fprintf(file, ", \"iteration\": %" PRId64 ", \"iterations\": %" PRId64,
                interval->range.first, interval->range.count);
    for (size_t i = 0; instruction && i < instruction->absorbed.count; i++)
        fprintf(file, "%s%s%s", i ? " " : ", \"fused\": \"", instruction->absorbed.items[i]->id,
                i + 1 == instruction->absorbed.count ? "\"" : "");
    fputs("}}", file);
}

static void print_trace(FILE *file, const struct lw_runtime *runtime, double began)
{
    fputs("{\"traceEvents\": [", file);
    name_process(file, NULL, "host");
    name_thread(file, process_of(NULL), RUN_THREAD, "run");
    LW_EACH (device, runtime->devices) {
        const struct lw_binding *binding = runtime->plan->bindings[(*device)->index];
        struct lw_phrase name = {""};
        if (!binding->found)
            continue;
        lw_phrase_add(&name, "%s:%zu", binding->choice.backend_name, binding->choice.index);
        name_process(file, *device, name.text);
    }
    for (size_t i = 0; i < runtime->timing.trace_count; i++)
        print_interval(file, &runtime->timing.trace[i], began);
    fputs("\n]}\n", file);
}

bool lw_trace_write(const struct lw_runtime *runtime, double began, const char *path,
                    struct lw_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : lw_fopen(path, "w");
    if (file)
        print_trace(file, runtime, began);
    bool failed = !file || ferror(file);
    failed = (file && (file == stdout ? fflush(file) : fclose(file)) != 0) || failed;
    return !failed || lw_fail_errno(error, errno, "cannot write the trace '%s'", path);
}
