// What only a real NVIDIA GPU shows. The op suite checks what it computes.
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/device.h"
#include "support/random.h"
#include "support/suite.h"

#define assert_succeeds(call) ck_assert_msg(call, "%s", error.message)

static const struct lw_device_spec first_gpu = {.backend = "cuda"};

static struct lw_error error;
static struct lw_live live;
static struct lw_device_choice choice;
static struct lw_device *device;
static struct lw_queue *queue;

static void open_gpu(void)
{
    assert_succeeds(lw_device_choose(&first_gpu, 1, &choice, &error));
    assert_succeeds(lw_device_open(&choice, 0, &live, &device, &error));
    assert_succeeds(lw_queue_create(device, &queue, &error));
}

static void close_gpu(void)
{
    lw_queue_destroy(device, queue);
    assert_succeeds(lw_device_close(device, &error));
}

static struct lw_memory managed_for(const struct lw_view *view)
{
    struct lw_memory memory;
    assert_succeeds(
        lw_memory_alloc(device, LW_MEMORY_MANAGED, lw_view_reach(view, 1), &memory, &error));
    return memory;
}

static void run(const struct lw_op *op, struct lw_bindings bindings)
{
    struct lw_prepared *prepared;
    bindings.iterations = 1;
    assert_succeeds(lw_op_prepare(device, op, queue, &prepared, &error));
    assert_succeeds(lw_op_submit(device, prepared, &bindings, &error));
    assert_succeeds(lw_queue_drain(device, queue, &error));
    lw_op_unprepare(device, prepared);
}

static struct lw_op fill_of(double value)
{
    return (struct lw_op){
        .kind = LW_OP_MAP,
        .output = lw_view_dense(LW_F32, &(struct lw_shape){1, {1000}}),
        .iterations = 1,
        .map = lw_expr_constant(test_arena, (struct lw_number){.real = value}, LW_F32),
    };
}

static int has_in_its_name(struct dl_phdr_info *library, size_t size, void *part)
{
    (void)size;
    return strstr(library->dlpi_name, part) != NULL;
}

static bool is_loaded(char *library)
{
    return dl_iterate_phdr(has_in_its_name, library);
}

START_TEST(the_gpu_is_described)
{
    assert_succeeds(lw_device_choose(&first_gpu, 1, &choice, &error));
    ck_assert_str_ne(choice.info.name, "");
    ck_assert_uint_eq(strlen(choice.info.uuid), strlen("GPU-01234567-0123-0123-0123-0123456789ab"));
    assert_contains(choice.info.capability, ".");
    assert_contains(choice.info.driver, "CUDA 1");
    assert_contains(choice.info.libraries, "cuFFT 1");
    ck_assert_uint_gt(choice.info.memory, 1 << 28);
    ck_assert(!choice.info.shares_host_memory);
}

START_TEST(the_compiler_and_blas_wait_until_needed)
{
    open_gpu();
    struct lw_op zeros = fill_of(0);
    struct lw_op ones = fill_of(1);
    struct lw_memory memory = managed_for(&zeros.output);
    run(&zeros, (struct lw_bindings){.output = &memory});
    ck_assert(!is_loaded("libnvrtc"));
    run(&ones, (struct lw_bindings){.output = &memory});
    ck_assert(is_loaded("libnvrtc"));
    ck_assert(!is_loaded("libcublas"));
    lw_memory_free(device, &memory);
    close_gpu();
}

START_TEST(more_memory_than_the_gpu_has_is_refused)
{
    enum lw_memory_kind kind = _i ? LW_MEMORY_MANAGED : LW_MEMORY_DEVICE;
    struct lw_memory memory;
    open_gpu();
    ck_assert(!lw_memory_alloc(device, kind, choice.info.memory + 1, &memory, &error));
    ck_assert_int_eq(error.code, LW_CODE_OUT_OF_MEMORY);
    ck_assert(!error.device_lost);
    assert_contains(error.message, "free: out of memory (cudaErrorMemoryAllocation)");

    assert_succeeds(lw_memory_alloc(device, kind, 1, &memory, &error));
    lw_memory_free(device, &memory);
    close_gpu();
}

START_TEST(a_fault_in_a_kernel_loses_the_device)
{
    open_gpu();
    struct lw_op ones = fill_of(1);
    struct lw_memory memory = managed_for(&ones.output);
    struct lw_memory misaligned = {.handle = (char *)memory.handle + 1, .bytes = memory.bytes};
    struct lw_bindings bindings = {.output = &misaligned, .iterations = 1};
    struct lw_prepared *prepared;
    assert_succeeds(lw_op_prepare(device, &ones, queue, &prepared, &error));
    assert_succeeds(lw_op_submit(device, prepared, &bindings, &error));
    ck_assert(!lw_queue_drain(device, queue, &error));
    ck_assert(error.device_lost);
    assert_contains(error.message, "(cudaErrorMisalignedAddress)");

    lw_op_unprepare(device, prepared);
    lw_memory_free(device, &memory);
    lw_queue_destroy(device, queue);
    ck_assert(!lw_device_close(device, &error));
    ck_assert(error.device_lost);
    ck_assert_uint_eq(live.buffers + live.libraries + live.devices, 0);
}

// Fills the even rows with NaN, and gives how many numbers of the odd rows' results are NaN.
static size_t count_leaks(const struct lw_op *fft)
{
    size_t rows = (size_t)fft->output.shape.extent[0];
    struct lw_memory input = managed_for(&fft->inputs[0]);
    struct lw_memory output = managed_for(&fft->output);
    uint64_t seed = 1;
    for (size_t i = 0, count = input.bytes / sizeof(float); i < count; i++)
        ((float *)input.host)[i] = i / (count / rows) % 2 ? (float)random_signed(&seed) : NAN;
    run(fft, (struct lw_bindings){.output = &output, .inputs = {&input}});
    size_t leaks = 0;
    for (size_t i = 0, count = output.bytes / sizeof(float); i < count; i++)
        leaks += i / (count / rows) % 2 && isnan(((float *)output.host)[i]);
    lw_memory_free(device, &input);
    lw_memory_free(device, &output);
    return leaks;
}

START_TEST(rows_of_real_ffts_stay_apart)
{
    static const int64_t lengths[] = {2, 3, 7, 64, 127, 131, 262, 1000, 1001, 4096, 19683, 100003};
    open_gpu();
    for (size_t i = 0; i < LW_COUNT(lengths); i++) {
        struct lw_view real = lw_view_dense(LW_F32, &(struct lw_shape){2, {6, lengths[i]}});
        struct lw_view bins = lw_view_dense(LW_C64, &(struct lw_shape){2, {6, lengths[i] / 2 + 1}});
        struct lw_op fft = {
            .kind = LW_OP_FFT,
            .output = _i ? real : bins,
            .inputs = _i ? &bins : &real,
            .input_count = 1,
            .iterations = 1,
            .fft = {.size = {1, {lengths[i]}}, .inverse = _i},
        };
        ck_assert_msg(count_leaks(&fft) == 0, "rows of %d leak into each other", (int)lengths[i]);
    }
    close_gpu();
}

// A process that has started CUDA cannot fork one that uses it, so a child looks.
static bool has_gpu(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(lw_device_choose(&first_gpu, 1, &choice, &error) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = EXIT_FAILURE;
    waitpid(child, &status, 0);
    return status == 0;
}

void add_tests(TCase *tests)
{
    if (!has_gpu())
        skip_suite("there is no CUDA device");
    tcase_add_test(tests, the_gpu_is_described);
    tcase_add_test(tests, the_compiler_and_blas_wait_until_needed);
    tcase_add_loop_test(tests, more_memory_than_the_gpu_has_is_refused, 0, 2);
    tcase_add_test(tests, a_fault_in_a_kernel_loses_the_device);
    tcase_add_loop_test(tests, rows_of_real_ffts_stay_apart, 0, 2);
}
