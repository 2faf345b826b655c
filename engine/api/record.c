#include "api/record.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/settings.h"
#include "run/machine.h"
#include "run/report.h"

enum {
    RECORD_VERSION = 1
};

// What a record says of a device, and a run compares.
struct description {
    const char *backend, *name, *capability, *libraries;
    json_int_t memory, memory_limit;
};

static void release(void *json)
{
    json_decref(json);
}

// Hands it to the arena.
static json_t *kept(struct lw_arena *arena, json_t *json)
{
    if (!json)
        lw_arena_give_up(arena);
    lw_arena_defer(arena, release, json);
    return json;
}

static const char *dumped(struct lw_arena *arena, const json_t *json, size_t flags)
{
    size_t length = json_dumpb(json, NULL, 0, flags | JSON_ENCODE_ANY);
    char *text = lw_arena_alloc(arena, length + 1, 1);
    if (length == 0 || json_dumpb(json, text, length, flags | JSON_ENCODE_ANY) != length)
        lw_arena_give_up(arena);
    return text;
}

// A number has one form, however it was typed.
static json_t *value_of(struct lw_arena *arena, const struct lw_yaml *value)
{
    struct lw_scalar number;
    int64_t whole = 0;
    if (value->kind == LW_YAML_LIST) {
        json_t *list = kept(arena, json_array());
        LW_EACH (item, value->items)
            if (json_array_append(list, value_of(arena, *item)) != 0)
                lw_arena_give_up(arena);
        return list;
    }
    if (lw_whole_number(value, &whole))
        return kept(arena, json_integer(whole));
    bool is_number = lw_parse_scalar(value->text, &number) && isfinite(number.real);
    return kept(arena, is_number ? json_real(number.real) : lw_json_text(value->text));
}

// All but one. NULL if they have problems, which the graph's check will tell.
static json_t *controls_besides(struct lw_front *front, const char *fitted)
{
    struct lw_arena *arena = front->diagnostics.arena;
    struct lw_diagnostics unheard = {.arena = arena};
    struct lw_controls controls = lw_front_controls(front, &unheard);
    if (unheard.errors > 0)
        return NULL;
    json_t *values = kept(arena, json_object());
    LW_EACH (name, controls.names)
        if (strcmp(*name, fitted) != 0 &&
            json_object_set(values, *name, value_of(arena, lw_control_value(&controls, *name))) !=
                0)
            lw_arena_give_up(arena);
    return values;
}

static json_t *devices_of(struct lw_arena *arena, const struct lw_plan *plan)
{
    json_t *devices = kept(arena, json_array());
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

const char *lw_record_text(struct lw_front *front, const struct lw_plan *plan, const char *control,
                           int64_t value)
{
    struct lw_arena *arena = front->diagnostics.arena;
    json_t *others = devices_of(arena, plan);
    json_t *first = kept(arena, json_incref(json_array_get(others, 0)));
    json_array_remove(others, 0);
    json_t *controls = controls_besides(front, control);
    json_t *record =
        json_pack("{si ss sI sO sO* sO}", "labwire_fit", RECORD_VERSION, "control", control,
                  "value", (json_int_t)value, "device", first, "other_devices",
                  json_array_size(others) ? others : NULL, "controls", controls);
    return dumped(arena, kept(arena, record), JSON_INDENT(2));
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

static json_t *load(struct lw_front *front)
{
    const char *path = front->options.fit;
    json_error_t error;
    FILE *file = fopen(path, "rbe");
    if (!file) {
        struct lw_error failure;
        lw_error_set_errno(&failure, errno, "cannot open the batch record '%s'", path);
        lw_diagnose_as(&front->diagnostics, LW_SEVERITY_ERROR, failure.code,
                       (struct lw_position){0}, failure.message);
        return NULL;
    }
    json_t *record = json_loadf(file, 0, &error);
    fclose(file);
    const json_t *version =
        record ? json_object_get(kept(front->diagnostics.arena, record), "labwire_fit") : NULL;
    if (json_is_integer(version) && json_integer_value(version) != RECORD_VERSION)
        lw_front_refuse(front, "the batch record '%s' has format %lld, and this Labwire reads %d",
                        path, json_integer_value(version), RECORD_VERSION);
    else if (!record || !is_whole(record, &error))
        lw_front_refuse(front, "'%s' is not a batch record: %s", path, error.text);
    else
        return record;
    lw_diagnose_fix(&front->diagnostics, "make one with 'labwire fit'");
    return NULL;
}

static const char *control_of(const json_t *record)
{
    return json_string_value(json_object_get(record, "control"));
}

const char *lw_record_read(struct lw_front *front)
{
    front->record = load(front);
    if (!front->record)
        return NULL;
    return lw_arena_format(front->diagnostics.arena, "%s=%lld", control_of(front->record),
                           json_integer_value(json_object_get(front->record, "value")));
}

static void suggest_new_fit(struct lw_front *front)
{
    lw_diagnose_fix(&front->diagnostics, "make a new record with 'labwire fit %s --control %s'",
                    front->options.graph, control_of(front->record));
}

static void compare_control(struct lw_front *front, const char *name, const json_t *now,
                            const json_t *then)
{
    struct lw_arena *arena = front->diagnostics.arena;
    if (json_equal(now, then) || (front->options.each && lw_setting_is(front->options.each, name)))
        return;
    lw_front_refuse(front, "the control '%s' is %s, but was %s when '%s' was made", name,
                    now ? dumped(arena, now, 0) : "not in the graph",
                    then ? dumped(arena, then, 0) : "not in the graph", front->options.fit);
    suggest_new_fit(front);
}

void lw_record_check_controls(struct lw_front *front)
{
    const struct lw_options *options = &front->options;
    const char *control = control_of(front->record);
    if (lw_options_set(options, control) ||
        (options->each && lw_setting_is(options->each, control)))
        lw_front_refuse(front, "the control '%s' is set by --use-fit, and cannot be set again",
                        control);
    json_t *now = controls_besides(front, control);
    json_t *then = json_object_get(front->record, "controls");
    const char *name = NULL;
    json_t *value = NULL;
    if (!now)
        return;
    json_object_foreach(now, name, value)
        compare_control(front, name, value, json_object_get(then, name));
    json_object_foreach(then, name, value) if (!json_object_get(now, name))
        compare_control(front, name, NULL, value);
}

static size_t usable_memory(const struct description *device)
{
    bool is_limited = device->memory_limit > 0 && device->memory_limit < device->memory;
    return (size_t)(is_limited ? device->memory_limit : device->memory);
}

// How `now` falls short; empty if it does not.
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

static void compare_device(struct lw_front *front, json_t *device, json_t *recorded)
{
    struct description now;
    struct description then;
    if (!describe(device, &now, NULL) || !describe(recorded, &then, NULL))
        return; // a missing device is for its InitDevice to report
    struct lw_phrase lack = shortfall(&now, &then);
    if (lack.text[0]) {
        lw_front_refuse(front, "%s is a lesser device than the %s for which '%s' was made: %s",
                        now.name, then.name, front->options.fit, lack.text);
        suggest_new_fit(front);
    } else if (strcmp(now.libraries, then.libraries) != 0) {
        lw_diagnose_warning(&front->diagnostics, (struct lw_position){0},
                            "'%s' was made with %s, and plans may need more memory with %s",
                            front->options.fit, then.libraries, now.libraries);
    }
}

void lw_record_check_devices(struct lw_front *front, const struct lw_plan *plan)
{
    const json_t *devices = devices_of(front->diagnostics.arena, plan);
    size_t count = json_array_size(devices);
    if (count != 1 + json_array_size(json_object_get(front->record, "other_devices"))) {
        lw_front_refuse(front, "'%s' was made for a graph with another number of devices",
                        front->options.fit);
        suggest_new_fit(front);
        return;
    }
    for (size_t i = 0; i < count; i++)
        compare_device(front, json_array_get(devices, i), recorded_device(front->record, i));
}
