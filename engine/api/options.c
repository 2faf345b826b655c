// The calls that set controls, options and the listener before the start.
#include "api/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/run_object.h"
#include "base/text.h"
#include "os/thread.h"

enum kind {
    TEXT,
    PATTERN, // a text that is given only once
    SETTING, // a text that is added to a list
    SWITCH,
    COUNT,
    TIME,
};

struct option {
    const char *name;
    enum kind kind;
    size_t offset; // in struct lw_options
};

#define INTO(field) offsetof(struct lw_options, field)

static const struct option table[] = {
    {"device", TEXT, INTO(device)},       {"iterations", COUNT, INTO(iterations)},
    {"duration", TIME, INTO(duration)},   {"period", TIME, INTO(period)},
    {"report", TEXT, INTO(report)},       {"trace", TEXT, INTO(trace)},
    {"each", PATTERN, INTO(each)},        {"use-fit", TEXT, INTO(fit)},
    {"plain", SWITCH, INTO(plain)},       {"mpi", SWITCH, INTO(mpi)},
    {"colour", SWITCH, INTO(colour)},     {"json", SWITCH, INTO(json)},
    {"expanded", SWITCH, INTO(expanded)}, {"format", TEXT, INTO(format)},
    {"encoding", TEXT, INTO(encoding)},   {"set", SETTING, INTO(settings)},
};

static const struct option *find(const char *name)
{
    for (size_t i = 0; i < LW_COUNT(table); i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

static bool parse_count(const char *value, double *number)
{
    char *end = NULL;
    *number = strtod(value, &end);
    return end != value && !*end && *number >= 0 && *number <= 0x1p53 && *number == floor(*number);
}

// Returns NULL if `value` is valid, and otherwise a description of what this kind of option takes.
static const char *parse(enum kind kind, const char *value, double *number)
{
    struct lw_numerics numerics = lw_numerics_reset();
    const char *wanted = NULL;
    *number = kind == SWITCH && strcasecmp(value, "true") == 0;
    if (kind == SWITCH && *number == 0 && strcasecmp(value, "false") != 0)
        wanted = "true or false";
    else if (kind == COUNT && !parse_count(value, number))
        wanted = "a whole number from 0";
    else if (kind == TIME && !lw_parse_duration(value, number))
        wanted = "a time above 0, such as 8h, 1h30min, 2.5s, 10ms or 500us";
    lw_numerics_restore(&numerics);
    return wanted;
}

int32_t labwire_parse_option(const char *name, const char *value, double *number, char *wanted,
                             int32_t capacity)
{
    const struct option *option = name && value ? find(name) : NULL;
    double parsed = 0;
    const char *refusal = option ? parse(option->kind, value, &parsed) : "";
    lw_copy_text((struct lw_text_out){wanted, capacity, NULL}, refusal ? refusal : "");
    if (number && !refusal)
        *number = parsed;
    return refusal ? LABWIRE_BAD_ARGUMENT : LABWIRE_OK;
}

struct entry {
    struct lw_run_object *graph;
    const struct option *option;
    const char *value;
    const char *control; // that `value` is for; NULL unless this is labwire_set
    const char *wanted;  // what the option takes, if it refuses the value
};

// Call with the lock held, under the guard of the graph's arena.
static void store(void *context)
{
    struct entry *entry = context;
    struct lw_arena *arena = entry->graph->arena;
    struct lw_options *options = &entry->graph->options;
    enum kind kind = entry->option->kind;
    double number = 0;
    entry->wanted = kind == PATTERN && options->each
                        ? "one pattern, which may have {a,b} in it, and is given once"
                        : parse(kind, entry->value, &number);
    if (entry->wanted)
        return;
    const char *text = entry->control
                           ? lw_arena_format(arena, "%s=%s", entry->control, entry->value)
                           : lw_arena_string(arena, entry->value, strlen(entry->value));
    void *field = (char *)options + entry->option->offset;
    if (kind == SETTING)
        LW_PUSH(arena, options->settings, text);
    else if (kind == SWITCH)
        *(bool *)field = number != 0;
    else if (kind == COUNT)
        *(int64_t *)field = (int64_t)number;
    else if (kind == TIME)
        *(double *)field = number;
    else
        *(const char **)field = text;
}

static enum labwire_status enter(struct entry *entry, const char *call)
{
    struct lw_run_object *graph = entry->graph;
    enum labwire_status status = lw_lock_before_start(graph, call);
    if (status != LABWIRE_OK)
        return status;
    bool is_stored = lw_arena_guard(graph->arena, store, entry);
    lw_mutex_unlock(&graph->lock);
    if (entry->wanted)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the option '%s' takes %s, not '%s'",
                          entry->option->name, entry->wanted, entry->value);
    return is_stored ? LABWIRE_OK
                     : lw_decline(graph, LABWIRE_EXHAUSTED, "the host is out of memory");
}

static enum labwire_status set(struct lw_run_object *graph, const char *control, const char *value)
{
    if (!control || !value)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the control or its value is NULL");
    if (strchr(control, '='))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "'%s' is no name of a control", control);
    return enter(&(struct entry){graph, find("set"), value, .control = control}, "labwire_set");
}

int32_t labwire_set(labwire_graph graph, const char *control, const char *value)
{
    LW_WITH_GRAPH(graph, set(open, control, value));
}

static enum labwire_status set_number(struct lw_run_object *graph, const char *control,
                                      double value)
{
    if (!isfinite(value))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "a control's number must be finite");
    struct lw_phrase text = {""};
    struct lw_numerics numerics = lw_numerics_reset();
    if (value == floor(value) && fabs(value) <= 0x1p53)
        lw_phrase_add(&text, "%.0f", value);
    else
        text = lw_scalar_phrase(lw_scalar_real(value));
    lw_numerics_restore(&numerics);
    return set(graph, control, text.text);
}

int32_t labwire_set_number(labwire_graph graph, const char *control, double value)
{
    LW_WITH_GRAPH(graph, set_number(open, control, value));
}

static enum labwire_status set_option(struct lw_run_object *graph, const char *name,
                                      const char *value)
{
    if (!name || !value)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the option or its value is NULL");
    struct entry entry = {graph, find(name), .value = value};
    if (entry.option)
        return enter(&entry, "labwire_option");
    const char *names[LW_COUNT(table)];
    for (size_t i = 0; i < LW_COUNT(table); i++)
        names[i] = table[i].name;
    return lw_decline_name(graph, "option", name, names, LW_COUNT(names));
}

int32_t labwire_option(labwire_graph graph, const char *name, const char *value)
{
    LW_WITH_GRAPH(graph, set_option(open, name, value));
}

static enum labwire_status set_listener(struct lw_run_object *graph, labwire_listener listener,
                                        void *context)
{
    enum labwire_status status = lw_lock_before_start(graph, "labwire_listen");
    if (status != LABWIRE_OK)
        return status;
    graph->listener = listener;
    graph->context = context;
    lw_mutex_unlock(&graph->lock);
    return LABWIRE_OK;
}

int32_t labwire_listen(labwire_graph graph, labwire_listener listener, void *context)
{
    LW_WITH_GRAPH(graph, set_listener(open, listener, context));
}

bool lw_setting_is(const char *setting, const char *control)
{
    size_t length = strlen(control);
    return setting && strncmp(setting, control, length) == 0 && setting[length] == '=';
}

bool lw_options_set(const struct lw_options *options, const char *control)
{
    LW_EACH (setting, options->settings)
        if (lw_setting_is(*setting, control))
            return true;
    return false;
}
