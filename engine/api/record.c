// Writes a batch record, and checks that one holds for a run.
#include <errno.h>
#include <math.h>
#include <string.h>

#include "api/fit.h"
#include "export/export.h"
#include "os/file.h"

enum {
    RECORD_VERSION = 1
};

// What a record says of a device, and a run compares.
struct description {
    const char *backend, *name, *capability, *libraries;
    json_int_t memory, memory_limit;
};

bool lw_whole_number(const struct lw_yaml *value, int64_t *whole)
{
    struct lw_scalar number;
    if (!lw_parse_scalar(value->text, &number) ||
        !(number.is_integer || (number.real == floor(number.real) && fabs(number.real) <= 0x1p53)))
        return false;
    *whole = number.is_integer ? number.integer : (int64_t)number.real;
    return true;
}

// A number has one form, however it was typed.
static json_t *value_of(struct lw_arena *arena, const struct lw_yaml *value)
{
    struct lw_scalar number;
    int64_t whole = 0;
    if (value->kind == LW_YAML_LIST) {
        json_t *list = lw_json_keep(arena, json_array());
        LW_EACH (item, value->items)
            if (json_array_append(list, value_of(arena, *item)) != 0)
                lw_arena_give_up(arena);
        return list;
    }
    if (lw_whole_number(value, &whole))
        return lw_json_keep(arena, json_integer(whole));
    bool is_number = lw_parse_scalar(value->text, &number) && isfinite(number.real);
    return lw_json_keep(arena, is_number ? json_real(number.real) : lw_json_text(value->text));
}

// The values of the other controls. NULL if they have problems, which the graph's check will tell.
static json_t *controls_besides(const struct lw_run_object *graph, struct lw_arena *arena,
                                const char *fitted)
{
    struct lw_diagnostics ignored = {.arena = arena};
    struct lw_controls controls = lw_read_controls(graph, &ignored);
    if (ignored.errors > 0)
        return NULL;
    json_t *values = lw_json_keep(arena, json_object());
    LW_EACH (name, controls.names)
        if (strcmp(*name, fitted) != 0 &&
            json_object_set(values, *name, value_of(arena, lw_control_value(&controls, *name))) !=
                0)
            lw_arena_give_up(arena);
    return values;
}

static json_t *devices_of(struct lw_arena *arena, const struct lw_plan *plan)
{
    json_t *devices = lw_json_keep(arena, json_array());
    LW_EACH (item, plan->program.resources) {
        const struct lw_binding *binding = plan->bindings[(*item)->index];
        if (!binding)
            continue;
        const struct lw_device_info *info = &binding->choice.info;
        json_t *device =
            !binding->found
                ? json_null()
                : json_pack("{ss so so sI sI sI so so}", "backend", binding->choice.backend_name,
                            "name", lw_json_text(info->name), "capability",
                            lw_json_text(info->capability), "memory", (json_int_t)info->memory,
                            "memory_limit", (json_int_t)(*item)->request.memory_limit, "margin",
                            (json_int_t)lw_margin_of(plan, *item), "driver",
                            lw_json_text(info->driver), "libraries", lw_json_text(info->libraries));
        if (json_array_append_new(devices, device) != 0)
            lw_arena_give_up(arena);
    }
    return devices;
}

const char *lw_record_text(const struct lw_run_object *graph, struct lw_arena *arena,
                           const char *control, int64_t value)
{
    json_t *others = devices_of(arena, graph->instance.plan);
    json_t *first = lw_json_keep(arena, json_incref(json_array_get(others, 0)));
    json_array_remove(others, 0);
    json_t *controls = controls_besides(graph, arena, control);
    json_t *record =
        json_pack("{si ss sI sO sO* sO}", "labwire_fit", RECORD_VERSION, "control", control,
                  "value", (json_int_t)value, "device", first, "other_devices",
                  json_array_size(others) ? others : NULL, "controls", controls);
    return lw_json_dump(arena, lw_json_keep(arena, record), JSON_INDENT(2));
}

static bool describe(json_t *device, struct description *description, json_error_t *error)
{
    *description = (struct description){.capability = "", .libraries = ""};
    return json_unpack_ex(device, error, 0, "{ss ss s?s s?s sI s?I}", "backend",
                          &description->backend, "name", &description->name, "capability",
                          &description->capability, "libraries", &description->libraries, "memory",
                          &description->memory, "memory_limit", &description->memory_limit) == 0;
}

static json_t *recorded_device(const json_t *record, size_t index)
{
    return index == 0 ? json_object_get(record, "device")
                      : json_array_get(json_object_get(record, "other_devices"), index - 1);
}

static bool is_whole(json_t *record, json_error_t *error)
{
    struct description unused;
    bool whole = json_unpack_ex(record, error, JSON_VALIDATE_ONLY, "{si ss sI s{} s{}}",
                                "labwire_fit", "control", "value", "device", "controls") == 0;
    for (size_t i = 0; whole && recorded_device(record, i); i++)
        whole = describe(recorded_device(record, i), &unused, error);
    return whole;
}

static json_t *load(const char *path, struct lw_diagnostics *diagnostics)
{
    json_error_t error;
    FILE *file = lw_fopen(path, "rb");
    if (!file) {
        struct lw_error failure;
        lw_error_set_errno(&failure, errno, "cannot open the batch record '%s'", path);
        lw_diagnose_as(diagnostics, LW_SEVERITY_ERROR, failure.code, (struct lw_position){0},
                       failure.message);
        return NULL;
    }
    json_t *record = json_loadf(file, 0, &error);
    fclose(file);
    const json_t *version =
        record ? json_object_get(lw_json_keep(diagnostics->arena, record), "labwire_fit") : NULL;
    if (json_is_integer(version) && json_integer_value(version) != RECORD_VERSION)
        lw_refuse_options(diagnostics,
                          "the batch record '%s' has format %lld, and this Labwire reads %d", path,
                          json_integer_value(version), RECORD_VERSION);
    else if (!record || !is_whole(record, &error))
        lw_refuse_options(diagnostics, "'%s' is not a batch record: %s", path, error.text);
    else
        return record;
    lw_diagnose_fix(diagnostics, "make one with 'labwire fit'");
    return NULL;
}

static const char *control_of(const json_t *record)
{
    return json_string_value(json_object_get(record, "control"));
}

static void suggest_new_fit(struct lw_run_object *graph)
{
    lw_diagnose_fix(&graph->instance.diagnostics,
                    "make a new record with 'labwire fit %s --control %s'", graph->options.path,
                    control_of(graph->instance.record));
}

static void compare_control(struct lw_run_object *graph, const char *name, const json_t *now,
                            const json_t *then)
{
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    if (json_equal(now, then) || lw_setting_is(graph->options.each, name))
        return;
    lw_refuse_options(diagnostics, "the control '%s' is %s, but was %s when '%s' was made", name,
                      now ? lw_json_dump(diagnostics->arena, now, 0) : "not in the graph",
                      then ? lw_json_dump(diagnostics->arena, then, 0) : "not in the graph",
                      graph->options.fit);
    suggest_new_fit(graph);
}

static void check_controls(struct lw_run_object *graph)
{
    const struct lw_options *options = &graph->options;
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    const char *control = control_of(graph->instance.record);
    if (lw_options_set(options, control) || lw_setting_is(options->each, control))
        lw_refuse_options(diagnostics,
                          "the control '%s' is set by --use-fit, and cannot be set again", control);
    json_t *now = controls_besides(graph, diagnostics->arena, control);
    json_t *then = json_object_get(graph->instance.record, "controls");
    const char *name = NULL;
    json_t *value = NULL;
    if (!now)
        return;
    json_object_foreach(now, name, value)
        compare_control(graph, name, value, json_object_get(then, name));
    json_object_foreach(then, name, value) if (!json_object_get(now, name))
        compare_control(graph, name, NULL, value);
}

void lw_record_read(struct lw_run_object *graph)
{
    struct lw_instance *instance = &graph->instance;
    instance->record = load(graph->options.fit, &instance->diagnostics);
    if (!instance->record)
        return;
    instance->recorded_setting =
        lw_arena_format(instance->diagnostics.arena, "%s=%lld", control_of(instance->record),
                        json_integer_value(json_object_get(instance->record, "value")));
    check_controls(graph);
}

static size_t usable_memory(const struct description *device)
{
    bool is_limited = device->memory_limit > 0 && device->memory_limit < device->memory;
    return (size_t)(is_limited ? device->memory_limit : device->memory);
}

// How the device `now` falls short of the recorded one; empty if it does not.
static struct lw_phrase shortfall(const struct description *now, const struct description *then)
{
    struct lw_phrase phrase = {""};
    if (strcmp(now->backend, then->backend) != 0)
        lw_phrase_add(&phrase, "its back end is %s, not %s", now->backend, then->backend);
    else if (usable_memory(now) < usable_memory(then))
        lw_phrase_add(&phrase, "it has %s of memory to use, which is %s less",
                      lw_bytes_phrase(usable_memory(now)).text,
                      lw_bytes_phrase(usable_memory(then) - usable_memory(now)).text);
    else if (strverscmp(now->capability, then->capability) < 0)
        lw_phrase_add(&phrase, "its compute capability is '%s', below '%s'", now->capability,
                      then->capability);
    return phrase;
}

static void compare_device(struct lw_run_object *graph, json_t *device, json_t *recorded)
{
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    struct description now;
    struct description then;
    if (!describe(device, &now, NULL) || !describe(recorded, &then, NULL))
        return; // a missing device is for its InitDevice to report
    struct lw_phrase lack = shortfall(&now, &then);
    if (lack.text[0]) {
        lw_refuse_options(diagnostics,
                          "%s is a lesser device than the %s for which '%s' was made: %s", now.name,
                          then.name, graph->options.fit, lack.text);
        suggest_new_fit(graph);
    } else if (strcmp(now.libraries, then.libraries) != 0) {
        lw_diagnose_warning(diagnostics, (struct lw_position){0},
                            "'%s' was made with %s, and plans may need more memory with %s",
                            graph->options.fit, then.libraries, now.libraries);
    }
}

void lw_record_check_devices(struct lw_run_object *graph)
{
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    const json_t *devices = devices_of(diagnostics->arena, graph->instance.plan);
    size_t count = json_array_size(devices);
    if (count != 1 + json_array_size(json_object_get(graph->instance.record, "other_devices"))) {
        lw_refuse_options(diagnostics, "'%s' was made for a graph with another number of devices",
                          graph->options.fit);
        suggest_new_fit(graph);
        return;
    }
    for (size_t i = 0; i < count; i++)
        compare_device(graph, json_array_get(devices, i),
                       recorded_device(graph->instance.record, i));
}
