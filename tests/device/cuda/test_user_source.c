// What is found out about a user's kernel with no GPU: its errors, its parameters and its blocks.
#include "device/cuda/compile.h"
#include "device/cuda/own_cache.h"
#include "support/random.h"

// Compiles for a call with a c64 input, an f32 output and an i64 arg. Gives the error, or "".
static const char *error_of(const char *text)
{
    struct lw_view input = lw_view_dense(LW_C64, &(struct lw_shape){1, {4}});
    struct lw_user_kernel kernel = {
        .entry = "f",
        .cuda = {text, "my \"graph\".yaml", 20},
        .args = &(struct lw_kernel_arg){.dtype = LW_I64},
        .arg_count = 1,
    };
    struct lw_op op = {
        .kind = LW_OP_KERNEL,
        .output = lw_view_dense(LW_F32, &input.shape),
        .inputs = &input,
        .input_count = 1,
        .kernel = &kernel,
    };
    struct cuda_source source = cuda_checked_source(test_arena, &op);
    struct lw_error *error = LW_NEW(test_arena, struct lw_error);
    struct cuda_binary binary;
    if (cuda_compile(&source, (struct cuda_target){.architecture = 80}, &binary, error))
        free(binary.code);
    return error->message;
}

static const char *const sound[] = {
    "__global__ void f(const float2 *a, float *b, long long n) {}",
    "extern \"C\" __global__ void f(const float *__restrict__ a, float *__restrict__ b, const "
    "size_t n) {}",
    "extern \"C\" {\r\n__global__ void f(const void *a, float4 b[], long n) {}\r\n} // no newline",
    "#define T 1\n#define code 2\n#define size 3\n#define value 4\n"
    "__global__ void __launch_bounds__(32) f(float2 *a, volatile float *b, long n) { *b = T; }",
};

START_TEST(fitting_parameters_pass)
{
    ck_assert_str_eq(error_of(sound[_i]), "");
}

static const struct {
    const char *text, *message;
} faulty[] = {
    {"__global__ void f(float2 *a, float *b) {}",
     "'f' has too few parameters: it is called with 3"},
    {"__global__ void f(float2 *a, float *b, long n, int m) {}", "'f' has too many parameters"},
    {"__global__ void f(const double *__restrict__ a, float *b, long n) {}",
     "parameter 1 of 'f' must be 'float2 *', since input 1 is c64"},
    {"__global__ void f(float2 *a, int *b, long n) {}",
     "parameter 2 of 'f' must be 'float *', since the output is f32"},
    {"__global__ void f(float2 *a, long n, float *b) {}", "parameter 2 of 'f' must be 'float *'"},
    {"__global__ void f(float2 *a, float *b, int n) {}",
     "parameter 3 of 'f' must be 'long long', since arg 1 is i64"},
    {"__global__ void f(float2 *a, float *b, double n) {}", "parameter 3 of 'f'"},
    {"__global__ void f(float2 *a, float *b, long *n) {}", "parameter 3 of 'f'"},
    {"__global__ void g(float2 *a, float *b, long n) {}", "has no __global__ function 'f'"},
    {"__device__ void f(float2 *a, float *b, long n) {}", "has no __global__ function 'f'"},
    {"__device__ int f;", "has no __global__ function 'f'"},
    {"__global__ void f(float2 *a, float *b, long n)\n{\n    *b = missing;\n}",
     "my \"graph\".yaml(22): error: identifier \"missing\" is undefined"},
    {"__global__ void f(float2 *a, float *b, long n) {", "expected a \"}\""},
};

START_TEST(a_fault_is_named)
{
    const char *message = error_of(faulty[_i].text);
    assert_contains(message, faulty[_i].message);
    ck_assert_msg(!strstr(message, "labwire"), "the checks show in:\n%s", message);
}

START_TEST(with_no_group_exactly_the_grid_runs)
{
    static const int64_t lengths[] = {1, 2, 3, 7, 64, 100, 257, 1000, 4096, 65521};
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        struct lw_user_kernel kernel = {0};
        for (int axis = 0; axis < LW_GRID_AXES; axis++)
            kernel.grid[axis] = lengths[random_below(&seed, LW_COUNT(lengths))];
        kernel.grid[round % 3] *= 1 + round % 4;
        int most_threads = 32 << round % 6;
        struct cuda_blocks blocks;
        ck_assert(cuda_choose_blocks(&kernel, most_threads, &blocks, &(struct lw_error){0}));
        for (int axis = 0; axis < LW_GRID_AXES; axis++)
            ck_assert_int_eq((int64_t)blocks.count[axis] * blocks.size[axis], kernel.grid[axis]);
        ck_assert(blocks.count[1] <= 65535 && blocks.count[2] <= 65535 && blocks.size[2] <= 64);
        ck_assert((int64_t)blocks.size[0] * blocks.size[1] * blocks.size[2] <= most_threads);
    }
}

START_TEST(blocks_are_of_a_useful_size)
{
    const struct {
        struct lw_user_kernel kernel;
        struct cuda_blocks blocks;
    } cases[] = {
        {{.grid = {1000, 1, 1}}, {{4, 1, 1}, {250, 1, 1}}},
        {{.grid = {4, 1024, 1}}, {{1, 16, 1}, {4, 64, 1}}},
        {{.grid = {9, 5, 1}, .work_group = {4, 2, 1}}, {{3, 3, 1}, {4, 2, 1}}},
    };
    struct cuda_blocks blocks;
    ck_assert(cuda_choose_blocks(&cases[_i].kernel, 1024, &blocks, &(struct lw_error){0}));
    ck_assert_mem_eq(&blocks, &cases[_i].blocks, sizeof blocks);
}

static const struct {
    struct lw_user_kernel kernel;
    const char *message;
} impossible[] = {
    {{.grid = {1, 65537, 1}}, "cannot run exactly [1, 65537, 1] threads"},
    {{.grid = {INT64_MAX, 1, 1}}, "cannot run exactly"},
    {{.grid = {1, 1, 1}, .work_group = {1, 1, 65}}, "65 threads along z, but CUDA allows 64"},
    {{.grid = {1, 1, 1}, .work_group = {32, 32, 1}, .entry = "f"}, "'f' can have at most 512"},
    {{.grid = {1, 65536, 1}, .work_group = {1, 1, 1}}, "65535 groups that CUDA allows along y"},
};

START_TEST(a_grid_past_the_limits_is_refused)
{
    struct lw_error error = {0};
    ck_assert(!cuda_choose_blocks(&impossible[_i].kernel, 512, &(struct cuda_blocks){0}, &error));
    assert_contains(error.message, impossible[_i].message);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, use_own_cache, NULL);
    tcase_add_loop_test(tests, fitting_parameters_pass, 0, LW_COUNT(sound));
    tcase_add_loop_test(tests, a_fault_is_named, 0, LW_COUNT(faulty));
    tcase_add_test(tests, with_no_group_exactly_the_grid_runs);
    tcase_add_loop_test(tests, blocks_are_of_a_useful_size, 0, 3);
    tcase_add_loop_test(tests, a_grid_past_the_limits_is_refused, 0, LW_COUNT(impossible));
}
