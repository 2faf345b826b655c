#include "device/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct lw_error last_error;

bool choose_device(const char *spec, struct lw_device_choice *choice)
{
    struct lw_device_spec parsed;
    return lw_device_spec_parse(spec, &parsed, &last_error) &&
           lw_device_choose(&(struct lw_device_needs){0}, &parsed, 1, choice, &last_error);
}

// Looks in a child, since CUDA is unusable after a fork from a process that has used it.
void skip_without_device(const char *spec)
{
    pid_t child = fork();
    if (child == 0) {
        struct lw_device_choice choice;
        if (!choose_device(spec, &choice))
            skip_suite(last_error.message);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        _exit(EXIT_FAILURE);
    if (WEXITSTATUS(status) != EXIT_SUCCESS)
        _exit(WEXITSTATUS(status));
}

void fixture_open(struct fixture *fixture, const char *spec, size_t memory_limit)
{
    *fixture = (struct fixture){0};
    must(choose_device(spec, &fixture->choice));
    must(lw_device_open(NULL, &fixture->choice, memory_limit, &fixture->live, &fixture->device,
                        &last_error));
    must(lw_queue_create(fixture->device, &fixture->queue, &last_error));
}

void fixture_close(struct fixture *fixture)
{
    lw_queue_destroy(fixture->device, fixture->queue);
    must(lw_device_close(fixture->device, &last_error));
    ck_assert_uint_eq(fixture->live.buffers, 0);
    ck_assert_uint_eq(fixture->live.libraries, 0);
    ck_assert_uint_eq(fixture->live.devices, 0);
}

struct lw_memory fixture_alloc(struct fixture *fixture, enum lw_memory_kind kind, size_t bytes)
{
    struct lw_memory memory;
    must(lw_memory_alloc(fixture->device, kind, bytes, &memory, &last_error));
    return memory;
}

struct lw_op *copy_op(enum lw_copy direction, size_t bytes)
{
    struct lw_op *op = LW_NEW(test_arena, struct lw_op);
    *op = (struct lw_op){.kind = LW_OP_COPY,
                         .output = lw_view_dense(LW_U8, &(struct lw_shape){1, {(int64_t)bytes}}),
                         .input_count = 1,
                         .iterations = 1,
                         .copy = direction};
    op->inputs = lw_arena_copy(test_arena, &op->output, sizeof op->output);
    return op;
}

void fixture_run(struct fixture *fixture, const struct lw_op *op, struct lw_bindings bindings)
{
    struct lw_prepared *prepared = NULL;
    must(lw_op_prepare(fixture->device, op, fixture->queue, &prepared, &last_error));
    must(lw_op_submit(fixture->device, prepared, &bindings, &last_error));
    must(lw_queue_drain(fixture->device, fixture->queue, &last_error));
    lw_op_unprepare(fixture->device, prepared);
}

void fixture_write(struct fixture *fixture, const struct lw_memory *memory, const void *bytes)
{
    struct lw_memory from = {.host = (void *)bytes, .bytes = memory->bytes};
    if (memory->host)
        memcpy(memory->host, bytes, memory->bytes);
    else
        fixture_run(fixture, copy_op(LW_COPY_TO_DEVICE, memory->bytes),
                    (struct lw_bindings){.outputs = {memory}, .inputs = {&from}, .iterations = 1});
}

void *fixture_read(struct fixture *fixture, const struct lw_memory *memory)
{
    if (memory->host)
        return lw_arena_copy(test_arena, memory->host, memory->bytes);
    struct lw_memory to = {.host = lw_arena_alloc(test_arena, memory->bytes, 1),
                           .bytes = memory->bytes};
    fixture_run(fixture, copy_op(LW_COPY_TO_HOST, memory->bytes),
                (struct lw_bindings){.outputs = {&to}, .inputs = {memory}, .iterations = 1});
    return to.host;
}
