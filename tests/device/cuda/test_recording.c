// Clocks and recordings on a real NVIDIA GPU, straight through the back end's table.
#include "device/cuda/own_cache.h"
#include "device/fixture.h"
#include "op/fused/example.h"

enum {
    SIDE = 256,
    MOST_CALLS = 8,
};

static const struct lw_backend *cuda;
static void *device, *queue;
static struct lw_submission calls[MOST_CALLS];
static size_t call_count;
static LW_LIST(struct lw_memory *) memories;

static void begin(void)
{
    struct lw_device_choice choice;
    use_own_cache();
    must(choose_device("cuda", &choice));
    cuda = choice.backend;
    must(cuda->open(choice.index, &device, &last_error));
    must(cuda->queue_create(device, &queue, &last_error));
}

static void end(void)
{
    for (size_t i = 0; i < call_count; i++)
        cuda->unprepare(device, calls[i].prepared);
    LW_EACH (memory, memories)
        cuda->free(device, *memory);
    cuda->queue_destroy(device, queue);
    must(cuda->close(device, &last_error));
}

static const struct lw_memory *allocate(enum lw_memory_kind kind, size_t bytes)
{
    struct lw_memory *memory = LW_NEW(test_arena, struct lw_memory);
    *memory = (struct lw_memory){.bytes = bytes, .kind = kind};
    must(cuda->alloc(device, memory, &last_error));
    LW_PUSH(test_arena, memories, memory);
    return memory;
}

// Each input of the op is `input`. Gives its output.
static const struct lw_memory *add_call(const struct lw_op *op, const struct lw_memory *input,
                                        enum lw_memory_kind kind)
{
    struct lw_submission *call = &calls[call_count++];
    size_t scratch_bytes = 0;
    must(cuda->prepare(device, lw_arena_copy(test_arena, op, sizeof *op), queue, &call->prepared,
                       &scratch_bytes, &last_error));
    call->bindings = (struct lw_bindings){
        .outputs = {allocate(kind, lw_view_reach(&op->output, 1))},
        .inputs = {input, input},
        .scratch = scratch_bytes ? allocate(LW_MEMORY_DEVICE, scratch_bytes) : NULL,
        .iterations = 1,
    };
    return call->bindings.outputs[0];
}

// A copy, cuFFT, cuBLAS, generated kernels and a copy back. Gives the end of the chain.
static const struct lw_memory *add_chain(const struct lw_memory *memory)
{
    struct lw_view *matrices = LW_NEW_ARRAY(test_arena, struct lw_view, 2);
    matrices[0] = matrices[1] = lw_view_dense(LW_C64, SHAPE(1, SIDE, SIDE));
    struct lw_op fft = {LW_OP_FFT, *matrices,       matrices,
                        1,         .iterations = 1, .fft = {.size = {1, {SIDE}}}};
    struct lw_op product = {
        LW_OP_BLAS, *matrices,       matrices,
        2,          .iterations = 1, .blas = {.routine = LW_BLAS_GEMM, .alpha = {.real = 1}}};
    const struct example spectrum = {
        FORWARD, SIDE, 1, {1, {SIDE}}, LOAD_PLAIN, STORE_POWER, .fold = LW_FOLD_SUM};
    memory = add_call(copy_op(LW_COPY_TO_DEVICE, memory->bytes), memory, LW_MEMORY_DEVICE);
    memory = add_call(&fft, memory, LW_MEMORY_DEVICE);
    memory = add_call(&product, memory, LW_MEMORY_DEVICE);
    memory = add_call(example_op(test_arena, &spectrum), memory, LW_MEMORY_DEVICE);
    return add_call(copy_op(LW_COPY_TO_HOST, memory->bytes), memory, LW_MEMORY_PINNED);
}

static void fill(const struct lw_memory *memory, size_t period)
{
    for (size_t i = 0; i < memory->bytes / sizeof(float); i++)
        ((float *)memory->host)[i] = (float)(i % period);
}

static void submit_all(void)
{
    for (size_t i = 0; i < call_count; i++)
        must(cuda->submit(device, calls[i].prepared, &calls[i].bindings, &last_error));
}

static const void *result_in(const struct lw_memory *memory)
{
    must(cuda->queue_drain(device, queue, &last_error));
    return lw_arena_copy(test_arena, memory->host, memory->bytes);
}

START_TEST(a_replay_does_what_the_calls_would)
{
    struct lw_memory ordinary = {.bytes = sizeof(float[SIDE][SIDE][2])};
    ordinary.host = lw_arena_alloc(test_arena, ordinary.bytes, 1);
    const struct lw_memory *input = _i ? &ordinary : allocate(LW_MEMORY_PINNED, ordinary.bytes);
    const struct lw_memory *output = add_chain(input);
    const void *results[2];
    for (size_t i = 0; i < 2; i++) {
        fill(input, 7 + i);
        submit_all();
        results[i] = result_in(output);
    }
    ck_assert_mem_ne(results[0], results[1], output->bytes);

    void *recording = NULL;
    fill(input, 3);
    must(cuda->record(device, queue, calls, call_count, &recording, &last_error));
    const void *untouched = result_in(output);
    ck_assert_mem_eq(untouched, results[1], output->bytes);
    for (size_t i = 0; i < 2; i++) {
        fill(input, 7 + i);
        must(cuda->replay(device, queue, recording, &last_error));
        const void *replayed = result_in(output);
        ck_assert_mem_eq(replayed, results[i], output->bytes);
    }
    cuda->discard(device, recording);
}

START_TEST(clocks_are_in_the_order_of_their_queue)
{
    add_chain(allocate(LW_MEMORY_PINNED, sizeof(float[SIDE][SIDE][2])));
    void *clocks[2];
    for (size_t i = 0; i < 2; i++) {
        must(cuda->clock_create(device, &clocks[i], &last_error));
        submit_all();
        must(cuda->event_record(device, clocks[i], queue, &last_error));
    }
    must(cuda->queue_drain(device, queue, &last_error));
    double forwards = 0;
    double backwards = 0;
    must(cuda->clock_interval(device, clocks[0], clocks[1], &forwards, &last_error));
    must(cuda->clock_interval(device, clocks[1], clocks[0], &backwards, &last_error));
    ck_assert(forwards > 0 && backwards == -forwards);
    for (size_t i = 0; i < 2; i++)
        cuda->event_destroy(device, clocks[i]);
}

void add_tests(TCase *tests)
{
    skip_without_device("cuda");
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_loop_test(tests, a_replay_does_what_the_calls_would, 0, 2);
    tcase_add_test(tests, clocks_are_in_the_order_of_their_queue);
}
