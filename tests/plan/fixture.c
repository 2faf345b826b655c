#include "plan/fixture.h"

#include <stdlib.h>

#include "nodes/nodes.h"
#include "support/scratch.h"

const struct lw_registry *test_registry;

static const char *indent(const char *nodes)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(stream);
    fputs("labwire: 1\nnodes:\n  ", stream);
    for (const char *c = nodes; *c; c++)
        fprintf(stream, *c == '\n' ? "%c  " : "%c", *c);
    fclose(stream);
    lw_arena_defer(test_arena, free, text);
    return text;
}

static const char *print(const struct lw_diagnostics *diagnostics)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(stream);
    LW_EACH (diagnostic, diagnostics->list)
        lw_diagnostic_print(diagnostic, (struct lw_style){0}, stream);
    fclose(stream);
    lw_arena_defer(test_arena, free, text);
    return text;
}

struct result check_nodes(const char *nodes)
{
    static const float zeros[2 * 64];
    save_bytes("x.bin", zeros, sizeof zeros);
    struct result result = {.diagnostics = {.arena = test_arena}};
    struct lw_check check = {
        .load = {.path = "g.yaml",
                 .text = indent(nodes),
                 .registry = test_registry ? test_registry : lw_standard_nodes()}};
    lw_check(&check, &result.diagnostics, &result.checked);
    result.messages = print(&result.diagnostics);
    return result;
}

struct lw_plan *plan_nodes(const char *nodes, const char *device, bool plain)
{
    struct result result = check_nodes(nodes);
    ck_assert_msg(result.checked.can_run, "%s", result.messages);
    struct lw_device_spec *spec = LW_NEW(test_arena, struct lw_device_spec);
    spec->backend = device;
    return lw_plan(&result.checked, &(struct lw_plan_options){spec, INT64_MAX, .plain = plain});
}
