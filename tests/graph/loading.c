#include "loading.h"

static const struct lw_param tone_fields[] = {
    {"level", LW_FIELD(LW_PARAM_REAL, struct tone, level), .required = true},
    {"turns", LW_FIELD(LW_PARAM_INT, struct tone, turns), .min = INT64_MIN, .preset = "7"},
    {0},
};

static const struct lw_node_type probe_type = {
    .name = "Probe",
    .ports = (const struct lw_port[]){{.key = "a", .optional = true},
                                      {.key = "b", .optional = true},
                                      {.key = "list", .arity = LW_WIRE_LIST, .optional = true},
                                      {.key = "map", .arity = LW_WIRE_MAP, .optional = true},
                                      {.key = "until", .kind = LW_PORT_CONDITION, .optional = true},
                                      {0}},
    .params =
        (const struct lw_param[]){
            {"flag", LW_FIELD(LW_PARAM_BOOL, struct probe, flag)},
            {"count", LW_FIELD(LW_PARAM_INT, struct probe, count), .min = 1, .max = 1000000,
             .preset = "3"},
            {"limit", LW_FIELD(LW_PARAM_BYTES, struct probe, limit), .min = 1},
            {"rate", LW_FIELD(LW_PARAM_POSITIVE, struct probe, rate)},
            {"gain", LW_FIELD(LW_PARAM_NUMBER, struct probe, gain), .preset = "1"},
            {"mode", LW_FIELD(LW_PARAM_CHOICE, struct probe, mode),
             .choices = (const char *const[]){"backward", "ortho", "none", NULL}},
            {"dtype", LW_FIELD(LW_PARAM_DTYPE, struct probe, dtype), .preset = "f32"},
            {"shape", LW_FIELD(LW_PARAM_SHAPE, struct probe, shape), .preset = "[2, 5]"},
            {"size", LW_FIELD(LW_PARAM_SHAPE, struct probe, size), .min = 1, .max = 3},
            {"text", LW_FIELD(LW_PARAM_STRING, struct probe, text)},
            {"names", LW_FIELD(LW_PARAM_STRINGS, struct probe, names), .preset = "auto"},
            {"message", LW_FIELD(LW_PARAM_TEMPLATE, struct probe, message)},
            {"offset", LW_FIELD(LW_PARAM_REAL, struct probe, offset)},
            {"axis", LW_FIELD(LW_PARAM_AXIS, struct probe, axis)},
            {"axes", LW_FIELD(LW_PARAM_SHAPE, struct probe, axes), .min = -8},
            {"array", LW_FIELD(LW_PARAM_ARRAY, struct probe, array)},
            {"source", LW_FIELD(LW_PARAM_TEXT, struct probe, source)},
            {"tones", LW_FIELD(LW_PARAM_RECORDS, struct probe, tones), .fields = tone_fields,
             .record_size = sizeof(struct tone)},
            {0},
        },
    .config_size = sizeof(struct probe),
};

static const struct lw_node_type sink_type = {
    .name = "Sink",
    .ports = (const struct lw_port[]){{.key = "in"}, {0}},
    .params =
        (const struct lw_param[]){
            {"path", LW_FIELD(LW_PARAM_STRING, struct probe, text), .required = true}, {0}},
    .config_size = sizeof(struct probe),
};

static const struct lw_node_type clear_type = {
    .name = "Clear",
    .ports = (const struct lw_port[]){{.key = "error", .kind = LW_PORT_ERROR},
                                      {.key = "in", .optional = true},
                                      {0}},
};

static const struct lw_nested_map body = {"nodes", LW_NESTED_NODES, "The nodes that it repeats."};
static const struct lw_node_type loop_type = {
    .name = "Loop", .role = LW_ROLE_LOOP, .nested = &body};

static const struct lw_node_type free_type = {.name = "Free", .role = LW_ROLE_FREE};

// Only "take.wav", at 49 samples a second, and "plain.npy" exist. Both are [2, 100].
static bool describe_file(struct lw_arena *arena, const char *path, struct lw_array *array,
                          struct lw_error *error)
{
    (void)arena;
    *array = (struct lw_array){.shape = {2, {2, 100}}};
    if (strcmp(path, "take.wav") == 0)
        array->axes[1] = lw_axis_over(arena, lw_timebase_even(arena, 0, 1 / 49.0, "s"));
    else if (strcmp(path, "plain.npy") != 0)
        return lw_fail(error, LW_CODE_FILE_NOT_FOUND, "cannot open '%s'", path);
    return true;
}

static const struct lw_registry registry = {
    .types = (const struct lw_node_type *const[]){&probe_type, &sink_type, &clear_type, &loop_type,
                                                  &free_type, NULL},
    .describe_file = describe_file,
};

static const char *print_first(const struct lw_diagnostics *diagnostics)
{
    enum {
        BYTES = 2000,
        DIAGNOSTICS = 10
    };
    char *text = lw_arena_alloc(test_arena, BYTES + 1, 1);
    FILE *stream = fmemopen(text, BYTES, "w");
    for (size_t i = 0; i < diagnostics->list.count && i < DIAGNOSTICS; i++)
        lw_diagnostic_print(&diagnostics->list.items[i], (struct lw_style){0}, stream);
    fclose(stream);
    return text;
}

struct loaded load(const char *text, const char *const *settings)
{
    struct lw_load request = {"g.yaml", text, {settings, 0}, .registry = &registry};
    while (settings && settings[request.settings.count])
        request.settings.count++;
    struct loaded loaded = {.diagnostics.arena = test_arena};
    loaded.graph = lw_graph_load(&request, &loaded.diagnostics);
    loaded.printed = print_first(&loaded.diagnostics);
    return loaded;
}

const char *graph_text(const char *nodes, const char *controls)
{
    return lw_arena_format(test_arena, "labwire: 1\nnodes: {%s}\ncontrols: {%s}\n", nodes,
                           controls);
}

const char *probe_text(const char *keys, const char *controls)
{
    return graph_text(lw_arena_format(test_arena, "p: {type: Probe, %s}", keys), controls);
}

const struct lw_node *node_of(const struct loaded *loaded, const char *id)
{
    ck_assert_msg(loaded->graph, "%s", loaded->printed);
    const struct lw_node *node = lw_names_find(&loaded->graph->ids, id);
    ck_assert_ptr_nonnull(node);
    return node;
}

const struct probe *probe_of(struct loaded loaded)
{
    ck_assert_str_eq(loaded.printed, "");
    const struct lw_node *node = node_of(&loaded, "p");
    ck_assert(!node->broken);
    return node->config;
}

void assert_one_error(struct loaded loaded, const char *words)
{
    assert_contains(loaded.printed, words);
    ck_assert_msg(loaded.diagnostics.list.count == 1, "more than one of:\n%s", loaded.printed);
}
