// What is set before the start.
#include <math.h>
#include <string.h>

#include "api/graph.h"

struct entry {
    struct lw_open_graph *graph;
    const struct lw_option *option; // NULL for a control
    const char *control;            // NULL if `value` is NAME=VALUE
    const char *value;
    const char *wanted; // by the option, if it refuses the value
};

static void keep(void *context)
{
    struct entry *entry = context;
    struct lw_open_graph *graph = entry->graph;
    const char *text = entry->control
                           ? lw_arena_format(graph->arena, "%s=%s", entry->control, entry->value)
                           : lw_arena_string(graph->arena, entry->value, strlen(entry->value));
    if (entry->option) {
        entry->wanted = lw_option_set(&graph->options, entry->option, text);
        return;
    }
    LW_PUSH(graph->arena, graph->settings, text);
    graph->options.settings = graph->settings.items;
    graph->options.setting_count = graph->settings.count;
}

static enum labwire_status enter(struct entry *entry, const char *call)
{
    struct lw_open_graph *graph = entry->graph;
    enum labwire_status status = lw_lock_before_start(graph, call);
    if (status != LABWIRE_OK)
        return status;
    struct lw_habits habits = lw_suspend_habits();
    bool kept = lw_arena_guard(graph->arena, keep, entry);
    lw_resume_habits(&habits);
    pthread_mutex_unlock(&graph->lock);
    if (entry->wanted)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the option '%s' takes %s, not '%s'",
                          entry->option->name, entry->wanted, entry->value);
    return kept ? LABWIRE_OK : lw_decline(graph, LABWIRE_EXHAUSTED, "the host is out of memory");
}

static enum labwire_status set(struct lw_open_graph *graph, const char *control, const char *value)
{
    if (!control || !value)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the control or its value is NULL");
    if (strchr(control, '='))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "'%s' is no name of a control", control);
    return enter(&(struct entry){graph, .control = control, .value = value}, "labwire_set");
}

int32_t labwire_set(labwire_graph graph, const char *control, const char *value)
{
    LW_WITH_GRAPH(graph, set(open, control, value));
}

static enum labwire_status set_number(struct lw_open_graph *graph, const char *control,
                                      double value)
{
    if (!isfinite(value))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "a control's number must be finite");
    struct lw_phrase text = {""};
    struct lw_habits habits = lw_suspend_habits();
    if (value == floor(value) && fabs(value) <= 0x1p53)
        lw_phrase_add(&text, "%.0f", value);
    else
        text = lw_scalar_phrase(lw_scalar_real(value));
    lw_resume_habits(&habits);
    return set(graph, control, text.text);
}

int32_t labwire_set_number(labwire_graph graph, const char *control, double value)
{
    LW_WITH_GRAPH(graph, set_number(open, control, value));
}

static enum labwire_status set_option(struct lw_open_graph *graph, const char *name,
                                      const char *value)
{
    if (!name || !value)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the option or its value is NULL");
    struct entry entry = {graph, lw_option_find(name), .value = value};
    if (entry.option || strcmp(name, "set") == 0)
        return enter(&entry, "labwire_option");
    struct lw_spelling spelling = {.typed = name};
    struct lw_phrase all = {""};
    for (const struct lw_option *option = lw_option_table; option->name; option++) {
        lw_spelling_offer(&spelling, option->name);
        lw_phrase_add(&all, "%s, ", option->name);
    }
    if (lw_spelling_is_close(&spelling))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT,
                          "there is no option '%s'; did you mean '%s'?", name, spelling.best);
    return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "there is no option '%s'; there are %sand set",
                      name, all.text);
}

int32_t labwire_option(labwire_graph graph, const char *name, const char *value)
{
    LW_WITH_GRAPH(graph, set_option(open, name, value));
}

static enum labwire_status set_listener(struct lw_open_graph *graph, labwire_listener listener,
                                        void *context)
{
    enum labwire_status status = lw_lock_before_start(graph, "labwire_listen");
    if (status != LABWIRE_OK)
        return status;
    graph->listener = listener;
    graph->context = context;
    pthread_mutex_unlock(&graph->lock);
    return LABWIRE_OK;
}

int32_t labwire_listen(labwire_graph graph, labwire_listener listener, void *context)
{
    LW_WITH_GRAPH(graph, set_listener(open, listener, context));
}
