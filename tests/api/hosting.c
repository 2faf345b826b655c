#include "hosting.h"

#include <math.h>
#include <stdio.h>

labwire_graph open_nodes(const char *nodes)
{
    char text[BUFSIZ] = "labwire: 1\ncontrols: {gain: 2}\nnodes:\n";
    for (size_t length = 0; *nodes; nodes += length + (nodes[length] == '\n')) {
        length = strcspn(nodes, "\n");
        snprintf(text + strlen(text), sizeof text - strlen(text), "  %.*s\n", (int)length, nodes);
    }
    labwire_graph graph = 0;
    ok(labwire_open_text(text, "g.yaml", &graph));
    ok(labwire_option(graph, "device", DEVICE));
    return graph;
}

labwire_graph start_nodes(const char *nodes)
{
    labwire_graph graph = open_nodes(nodes);
    ck_assert_msg(labwire_start(graph) == LABWIRE_OK, "%s", text_of(labwire_messages, graph));
    return graph;
}

int32_t push_numbered(labwire_graph graph, int number, int32_t timeout)
{
    float block[COUNT];
    for (int i = 0; i < COUNT; i++)
        block[i] = (float)(number + i);
    return labwire_push(graph, "x", "f32", block, COUNT, timeout);
}

void pull_line(labwire_graph graph, const char *node, int iteration, float offset, float factor)
{
    float block[COUNT];
    int64_t made_in = -1;
    ok(labwire_pull(graph, node, "f32", block, COUNT, PATIENCE, &made_in));
    ck_assert_int_eq(made_in, iteration);
    for (int i = 0; i < COUNT; i++)
        ck_assert_float_eq_tol(block[i], offset + factor * (float)i, 1e-5F * (10 + fabsf(offset)));
}

void assert_ended(labwire_graph graph, const char *node)
{
    expect(LABWIRE_ENDED,
           labwire_pull(graph, node, "f32", (float[COUNT]){0}, COUNT, PATIENCE, NULL));
}

void assert_outcome(labwire_graph graph, int32_t outcome)
{
    ck_assert_msg(labwire_wait(graph, PATIENCE) == outcome, "%s", text_of(labwire_messages, graph));
    assert_contains(text_of(labwire_report, graph),
                    "\"buffers\": 0,\n    \"libraries\": 0,\n    \"devices\": 0\n");
    ck_assert_ptr_null(strstr(text_of(labwire_messages, graph), "misuse"));
}

const char *text_of(int32_t (*give)(labwire_graph, char *, int32_t, int32_t *), labwire_graph graph)
{
    char *text = LW_NEW_ARRAY(test_arena, char, 1 << 16);
    ok(give(graph, text, 1 << 16, NULL));
    return text;
}

const char *cluster_of(labwire_graph graph)
{
    int32_t status = -1;
    int32_t code = -1;
    char source[BUFSIZ];
    ok(labwire_error(graph, &status, &code, source, sizeof source, NULL));
    return lw_arena_format(test_arena, "%d %d: %s", status, code, source);
}
