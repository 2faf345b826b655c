// What only a real NVIDIA GPU shows. The op suite checks what it computes.
#include <link.h>
#include <math.h>

#include "device/cuda/own_cache.h"
#include "device/fixture.h"
#include "support/random.h"

static struct fixture gpu;

static struct lw_memory managed_for(const struct lw_view *view)
{
    return fixture_alloc(&gpu, LW_MEMORY_MANAGED, lw_view_reach(view, 1));
}

static struct lw_op fill_of(double value)
{
    return (struct lw_op){
        .kind = LW_OP_MAP,
        .output = lw_view_dense(LW_F32, SHAPE(1000)),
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
    struct lw_device_choice choice;
    must(choose_device("cuda", &choice));
    ck_assert_str_ne(choice.info.name, "");
    ck_assert_uint_eq(strlen(choice.info.uuid), strlen("GPU-01234567-0123-0123-0123-0123456789ab"));
    assert_contains(choice.info.capability, ".");
    assert_contains(choice.info.driver, "CUDA 1");
    assert_contains(choice.info.libraries, "cuFFT 1");
    ck_assert_uint_gt(choice.info.memory, 1 << 28);
    ck_assert(!choice.info.shares_host_memory);
}

START_TEST(the_compiler_and_libraries_wait_until_needed)
{
    fixture_open(&gpu, "cuda", 0);
    struct lw_op zeros = fill_of(0);
    struct lw_op ones = fill_of(1);
    struct lw_memory memory = managed_for(&zeros.output);
    fixture_run(&gpu, &zeros, (struct lw_bindings){.outputs = {&memory}, .iterations = 1});
    ck_assert(!is_loaded("libnvrtc"));
    fixture_run(&gpu, &ones, (struct lw_bindings){.outputs = {&memory}, .iterations = 1});
    ck_assert(is_loaded("libnvrtc"));
    ck_assert(!is_loaded("libcublas") && !is_loaded("libcufft"));
    lw_memory_free(gpu.device, &memory);
    fixture_close(&gpu);
}

START_TEST(more_memory_than_the_gpu_has_is_refused)
{
    enum lw_memory_kind kind = _i ? LW_MEMORY_MANAGED : LW_MEMORY_DEVICE;
    struct lw_memory memory;
    fixture_open(&gpu, "cuda", 0);
    ck_assert(!lw_memory_alloc(gpu.device, kind, gpu.choice.info.memory + 1, &memory, &last_error));
    ck_assert_int_eq(last_error.code, LW_CODE_OUT_OF_MEMORY);
    ck_assert(!last_error.device_lost);
    assert_contains(last_error.message, "free: out of memory (cudaErrorMemoryAllocation)");

    memory = fixture_alloc(&gpu, kind, 1);
    lw_memory_free(gpu.device, &memory);
    fixture_close(&gpu);
}

START_TEST(a_fault_in_a_kernel_loses_the_device)
{
    fixture_open(&gpu, "cuda", 0);
    struct lw_op ones = fill_of(1);
    struct lw_memory memory = managed_for(&ones.output);
    struct lw_memory misaligned = {.handle = (char *)memory.handle + 1, .bytes = memory.bytes};
    struct lw_bindings bindings = {.outputs = {&misaligned}, .iterations = 1};
    struct lw_prepared *prepared;
    must(lw_op_prepare(gpu.device, &ones, gpu.queue, &prepared, &last_error));
    must(lw_op_submit(gpu.device, prepared, &bindings, &last_error));
    ck_assert(!lw_queue_drain(gpu.device, gpu.queue, &last_error));
    ck_assert(last_error.device_lost);
    assert_contains(last_error.message, "(cudaErrorMisalignedAddress)");

    lw_op_unprepare(gpu.device, prepared);
    lw_memory_free(gpu.device, &memory);
    lw_queue_destroy(gpu.device, gpu.queue);
    ck_assert(!lw_device_close(gpu.device, &last_error));
    ck_assert(last_error.device_lost);
    ck_assert_uint_eq(gpu.live.buffers + gpu.live.libraries + gpu.live.devices, 0);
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
    fixture_run(&gpu, fft,
                (struct lw_bindings){.outputs = {&output}, .inputs = {&input}, .iterations = 1});
    size_t leaks = 0;
    for (size_t i = 0, count = output.bytes / sizeof(float); i < count; i++)
        leaks += i / (count / rows) % 2 && isnan(((float *)output.host)[i]);
    lw_memory_free(gpu.device, &input);
    lw_memory_free(gpu.device, &output);
    return leaks;
}

START_TEST(rows_of_real_ffts_stay_apart)
{
    static const int64_t lengths[] = {2, 3, 7, 64, 127, 131, 262, 1000, 1001, 4096, 19683, 100003};
    fixture_open(&gpu, "cuda", 0);
    for (size_t i = 0; i < LW_COUNT(lengths); i++) {
        struct lw_view real = lw_view_dense(LW_F32, SHAPE(6, lengths[i]));
        struct lw_view bins = lw_view_dense(LW_C64, SHAPE(6, lengths[i] / 2 + 1));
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
    fixture_close(&gpu);
}

// Gives the first bin of the op's last iteration, after a call of the first so many on ones.
static float last_sum_after(const struct lw_op *fft, int64_t iterations)
{
    struct lw_memory input =
        fixture_alloc(&gpu, LW_MEMORY_MANAGED, lw_view_reach(fft->inputs, fft->iterations));
    struct lw_memory output =
        fixture_alloc(&gpu, LW_MEMORY_MANAGED, lw_view_reach(&fft->output, fft->iterations));
    for (size_t i = 0; i < input.bytes / sizeof(float); i++)
        ((float *)input.host)[i] = 1;
    memset(output.host, 0, output.bytes);
    fixture_run(&gpu, fft, (struct lw_bindings){{&output}, {&input}, .iterations = iterations});
    const float *bins = output.host;
    int64_t stride = 2 * fft->output.iteration_stride;
    ck_assert_float_eq(bins[(iterations - 1) * stride], (float)fft->fft.size.extent[0]);
    float sum = bins[(fft->iterations - 1) * stride];
    lw_memory_free(gpu.device, &input);
    lw_memory_free(gpu.device, &output);
    return sum;
}

START_TEST(a_call_of_few_iterations_transforms_few)
{
    struct lw_view real = lw_view_dense(LW_F32, SHAPE(1024));
    const struct lw_op fft = {LW_OP_FFT,          lw_view_dense(LW_C64, SHAPE(513)), &real, 1,
                              .iterations = 1600, .fft = {.size = real.shape}};
    fixture_open(&gpu, "cuda", 0);
    ck_assert_float_eq(last_sum_after(&fft, 100), 0);
    (void)last_sum_after(&fft, 101);
    ck_assert_float_eq(last_sum_after(&fft, fft.iterations), 1024);
    fixture_close(&gpu);
}

void add_tests(TCase *tests)
{
    skip_without_device("cuda");
    tcase_add_checked_fixture(tests, use_own_cache, NULL);
    tcase_add_test(tests, the_gpu_is_described);
    tcase_add_test(tests, the_compiler_and_libraries_wait_until_needed);
    tcase_add_loop_test(tests, more_memory_than_the_gpu_has_is_refused, 0, 2);
    tcase_add_test(tests, a_fault_in_a_kernel_loses_the_device);
    tcase_add_loop_test(tests, rows_of_real_ffts_stay_apart, 0, 2);
    tcase_add_test(tests, a_call_of_few_iterations_transforms_few);
}
