#include <math.h>

#include "formula/literal.h"
#include "support/random.h"
#include "support/suite.h"

static const struct {
    const char *text;
    int64_t integer;
} integers[] = {
    {"0", 0},
    {"-12", -12},
    {"+7", 7},
    {"0xff", 255},
    {"1e6", 1000000},
    {"8.0", 8},
    {"9007199254740993", 9007199254740993},
    {"9223372036854775807", INT64_MAX},
    {"-9223372036854775808", INT64_MIN},
};

START_TEST(whole_numbers_are_exact)
{
    struct lw_scalar scalar;
    int64_t integer = 0;
    ck_assert(lw_parse_scalar(integers[_i].text, &scalar));
    ck_assert(lw_scalar_whole(scalar, &integer));
    ck_assert_int_eq(integer, integers[_i].integer);
}

static const char *const not_whole[] = {
    "0.5", "9223372036854775808", "-9223372036854775809", "1e19", "inf", "-.inf", ".nan"};

START_TEST(fractions_and_huge_numbers_are_not_whole)
{
    struct lw_scalar scalar;
    int64_t integer = 0;
    ck_assert(lw_parse_scalar(not_whole[_i], &scalar));
    ck_assert(!lw_scalar_whole(scalar, &integer));
}

static const char *const not_numbers[] = {"",    " 1", "1 ",    "010", "-08",  "1,5", "1_000",
                                          "--1", ".",  "1e999", "1e",  "1:30", "j",   "1+j",
                                          "1+2", "0x", "1j+2",  "1 j", "1+2jj"};

START_TEST(other_text_is_no_number)
{
    struct lw_scalar scalar;
    struct lw_number number;
    ck_assert(!lw_parse_scalar(not_numbers[_i], &scalar));
    ck_assert(!lw_parse_complex(not_numbers[_i], &number));
}

static const struct {
    const char *text;
    double real, imag;
} complexes[] = {{"2", 2, 0},
                 {"-3j", 0, -3},
                 {"1+-2j", 1, -2},
                 {"1+2j", 1, 2},
                 {"1 - 2.5J", 1, -2.5},
                 {"1e-3+1e+3j", 1e-3, 1e3},
                 {"-.inf", -INFINITY, 0}};

START_TEST(complex_numbers_have_both_parts)
{
    struct lw_number number;
    ck_assert(lw_parse_complex(complexes[_i].text, &number));
    ck_assert(number.real == complexes[_i].real && number.imag == complexes[_i].imag);
}

START_TEST(a_printed_number_reads_back)
{
    ck_assert_str_eq(lw_arena_format(test_arena, "%s", lw_scalar_phrase(lw_scalar_real(0.1)).text),
                     "0.1");
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        double real = ldexp(random_signed(&seed), (int)random_below(&seed, 400) - 200);
        struct lw_scalar read;
        ck_assert(lw_parse_scalar(lw_scalar_phrase(lw_scalar_real(real)).text, &read));
        ck_assert(read.real == real);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, whole_numbers_are_exact, 0, LW_COUNT(integers));
    tcase_add_loop_test(tests, fractions_and_huge_numbers_are_not_whole, 0, LW_COUNT(not_whole));
    tcase_add_loop_test(tests, other_text_is_no_number, 0, LW_COUNT(not_numbers));
    tcase_add_loop_test(tests, complex_numbers_have_both_parts, 0, LW_COUNT(complexes));
    tcase_add_test(tests, a_printed_number_reads_back);
}
