#include <jansson.h>
#include <stdio.h>

#include "base/text.h"
#include "tools/labwire/command.h"
#include "device/choose.h"

static void print_field(const char *label, const char *text)
{
    if (*text)
        printf("  %-19s %s\n", label, text);
}

static void print_bytes(const char *label, size_t bytes)
{
    print_field(label, bytes ? lw_bytes_phrase(bytes).text : "");
}

static void print_count(const char *label, size_t count)
{
    if (count)
        printf("  %-19s %zu\n", label, count);
}

static void print_device(const char *spec, const struct lw_device_info *info)
{
    printf("%s  %s\n", spec, info->name);
    print_field("platform", info->platform);
    print_field("kind", info->is_processor ? "CPU; auto takes it only to run a Kernel" : "");
    print_field("UUID", info->uuid);
    print_field("compute capability", info->capability);
    print_count("compute units", info->compute_units);
    print_bytes("memory", info->memory);
    print_bytes("largest buffer", info->largest_buffer);
    print_bytes("local memory", info->local_memory);
    print_count("largest group", info->largest_group);
    print_field("double precision", info->lacks_doubles ? "no" : "");
    print_field("managed memory", info->lacks_managed_memory ? "no" : "");
    print_field("driver", info->driver);
    print_field("libraries", info->libraries);
}

static json_t *describe(const char *backend, const char *spec, const struct lw_device_info *info)
{
    json_t *device = json_pack("{ss ss ss ss ss sI ss ss sb sb}", "device", spec, "backend",
                               backend, "name", info->name, "uuid", info->uuid, "capability",
                               info->capability, "memory", (json_int_t)info->memory, "driver",
                               info->driver, "libraries", info->libraries, "double_precision",
                               !info->lacks_doubles, "managed_memory", !info->lacks_managed_memory);
    if (*info->platform)
        json_object_update_new(device, json_pack("{ss ss sI sI sI sI}", "platform", info->platform,
                                                 "kind", info->is_processor ? "cpu" : "gpu",
                                                 "compute_units", (json_int_t)info->compute_units,
                                                 "largest_buffer", (json_int_t)info->largest_buffer,
                                                 "local_memory", (json_int_t)info->local_memory,
                                                 "largest_group", (json_int_t)info->largest_group));
    return device;
}

// Prints each device that is a processor behind an interface for GPUs, or each that is not, or adds
// them to `json`. Gives how many the back end has of both kinds; with none, the first pass says
// why.
static size_t list_backend(const char *name, bool processors, json_t *json)
{
    struct lw_error error;
    const struct lw_backend *backend = lw_backend_load(name, &error);
    size_t index = 0;
    for (size_t count = 1; index < count; index++) {
        struct lw_device_info info = {0};
        if (!backend || !backend->enumerate(index, &info, &count, &error)) {
            if (!processors)
                fprintf(stderr, "%s: %s\n", name, error.message);
            break;
        }
        if (info.is_processor != processors)
            continue;
        struct lw_phrase spec = {""};
        lw_phrase_add(&spec, "%s:%zu", name, index);
        if (json)
            json_array_append_new(json, describe(name, spec.text, &info));
        else
            print_device(spec.text, &info);
    }
    return index;
}

static enum labwire_status list_devices(const struct arguments *arguments)
{
    json_t *json = arguments->json ? json_array() : NULL;
    size_t found = 0;
    for (const char *const *name = lw_auto_backends; *name; name++)
        found += list_backend(*name, false, json);
    for (const char *const *name = lw_auto_backends; *name; name++)
        list_backend(*name, true, json);
    if (json) {
        json_dumpf(json, stdout, JSON_INDENT(2));
        putchar('\n');
        json_decref(json);
    }
    return found > 0 ? LABWIRE_OK : LABWIRE_FAILED;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "List the devices, in the order that auto tries them.",
    .flags = FLAG_JSON,
    .run = list_devices,
};
