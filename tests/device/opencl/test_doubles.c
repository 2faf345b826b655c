// The software doubles of OpenCL kernels, compiled as C and held against the host's own.
#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "support/random.h"
#include "support/suite.h"

// What they use of OpenCL.
typedef struct {
    ulong x, y;
} ulong2;
#define constant static const
#define clz __builtin_clzl
#define min MIN
#define max MAX
#define mul_hi(a, b) ((ulong)((unsigned __int128)(a) * (b) >> 64))
#define REINTERPRET(from, to, x) \
    (((union {                   \
         from given;             \
         to taken;               \
     }){x})                      \
         .taken)
#define as_uint(x) REINTERPRET(float, uint, x)
#define as_float(x) REINTERPRET(uint, float, x)

#include "device/opencl/doubles.cl"

enum {
    DRAWS = 200000
};

static uint64_t seed = 1;

static f64 bits(double x)
{
    return REINTERPRET(double, f64, x);
}

static double number(f64 x)
{
    return REINTERPRET(f64, double, x);
}

// Edges, short numbers whose results tie or cancel, numbers of everyday size, and any bits at all.
static double draw(void)
{
    static const double edges[] = {
        0,      1,        0.5,     2,       1000,         M_PI,    0x1p52,   0x1p63,
        0x1p64, 0x1p-150, FLT_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_MAX, INFINITY, NAN};
    double sign = random_below(&seed, 2) ? 1 : -1;
    switch (random_below(&seed, 5)) {
    case 0:
        return sign * edges[random_below(&seed, LW_COUNT(edges))];
    case 1:
        return sign * number(bits(edges[random_below(&seed, LW_COUNT(edges) - 2)]) ^
                             (ulong)random_below(&seed, 4));
    case 2:
        return sign * ldexp((double)random_below(&seed, 64), (int)random_below(&seed, 60) - 56);
    case 3:
        return sign * ldexp((double)(random_bits(&seed) >> 11), (int)random_below(&seed, 60) - 70);
    default:
        return number(random_bits(&seed));
    }
}

// With a tolerance of 0, the bits must be the same.
static void compare(const char *name, double x, double y, f64 got, double want, double ulps)
{
    if (isnan(want) ? isnan(number(got))
                    : got == bits(want) ||
                          (ulps > 0 && fabs(number(got) - want) <=
                                           ulps * fmax(DBL_EPSILON * fabs(want), DBL_TRUE_MIN)))
        return;
    ck_abort_msg("%s(%a, %a) gives %a and not %a", name, x, y, number(got), want);
}

#define ONE(name, want, ulps) compare(#name, x, 0, f64_##name(bits(x)), want, ulps)
#define TWO(name, want, ulps) compare(#name, x, y, f64_##name(bits(x), bits(y)), want, ulps)

START_TEST(arithmetic_rounds_as_hardware_does)
{
    for (int i = 0; i < DRAWS; i++) {
        double x = draw();
        double y = draw();
        TWO(add, x + y, 0);
        TWO(subtract, x - y, 0);
        TWO(multiply, x * y, 0);
        TWO(divide, x / y, 0);
        TWO(fmod, fmod(x, y), 0);
        TWO(min, x <= y || isnan(x) ? x : y, 0);
        TWO(max, x >= y || isnan(x) ? x : y, 0);
        TWO(less, number(x < y), 0);
        TWO(equal, number(x == y), 0);
        ONE(sqrt, sqrt(x), 0);
        ONE(round, rint(x), 0);
        ONE(floor, floor(x), 0);
        ONE(ceil, ceil(x), 0);
    }
}

START_TEST(floor_division_and_modulo_follow_the_divisor)
{
    static const double cases[][4] = {{7.5, 2, 3, 1.5},
                                      {-7.5, 2, -4, 0.5},
                                      {7.5, -2, -4, -0.5},
                                      {-4, 2, -2, 0},
                                      {-0.0, 2, -0.0, 0},
                                      {1, 0, INFINITY, NAN},
                                      {1, 0.1, 9, 0.09999999999999995},
                                      {-1, INFINITY, -1, INFINITY}};
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        double x = cases[i][0];
        double y = cases[i][1];
        TWO(floor_divide, cases[i][2], 0);
        TWO(modulo, cases[i][3], 0);
    }
}

START_TEST(conversions_round_and_saturate)
{
    for (int i = 0; i < DRAWS; i++) {
        double x = draw();
        ulong n = random_bits(&seed) >> random_below(&seed, 64);
        compare("to_f32", x, 0, bits(f64_to_f32(bits(x))), (float)x, 0);
        compare("from_f32", x, 0, f64_from_f32((float)x), (float)x, 0);
        compare("from_u64", (double)n, 0, f64_from_u64(n), (double)n, 0);
        compare("from_i64", (double)n, 0, f64_from_i64((long)~n), (double)(long)~n, 0);
        ulong natural = !(x > 0) ? 0 : x >= 0x1p64 ? UINT64_MAX : (ulong)rint(x);
        long whole = isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : (long)rint(fmax(x, -0x1p63));
        if (f64_to_u64(bits(x)) != natural || f64_to_i64(bits(x)) != whole)
            ck_abort_msg("%a gives the wrong integer", x);
    }
}

START_TEST(functions_are_right_at_any_size)
{
    for (int i = 0; i < DRAWS; i++) {
        double x = draw();
        double y = draw();
        ONE(sin, sin(x), 3);
        ONE(cos, cos(x), 3);
        ONE(tan, tan(x), 5);
        ONE(exp, exp(x), 3);
        ONE(log, log(x), 3);
        ONE(log2, log2(x), 3);
        ONE(log10, log10(x), 3);
        compare("hypot", x, y, c128_abs(c128_of(bits(x), bits(y))), hypot(x, y), 2);
        double power = pow(x, y);
        if (fpclassify(power) != FP_SUBNORMAL && !(fabs(power) > 1e300 && isfinite(power)))
            TWO(power, power, 64 + 3 * fabs(log(fmax(fabs(power), DBL_MIN))));
    }
}

START_TEST(whole_powers_and_their_logarithms_are_exact)
{
    for (int n = -22; n <= 22; n++) {
        ck_assert_double_eq(number(f64_power(bits(10), bits(n))), pow(10, n));
        ck_assert_double_eq(number(f64_log10(bits(pow(10, n)))), n);
        ck_assert_double_eq(number(f64_log2(bits(exp2(n)))), n);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, arithmetic_rounds_as_hardware_does);
    tcase_add_test(tests, floor_division_and_modulo_follow_the_divisor);
    tcase_add_test(tests, conversions_round_and_saturate);
    tcase_add_test(tests, functions_are_right_at_any_size);
    tcase_add_test(tests, whole_powers_and_their_logarithms_are_exact);
}
