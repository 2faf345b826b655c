// The real transform that takes its samples in pairs.
#include <fftw3.h>
#include <math.h>
#include <string.h>

#include "device/cpu/plan.h"
#include "op/cpu/cases.h"

enum {
    ROWS = 3 // which start at both alignments of the output
};

static struct lw_op real_transform(int64_t length)
{
    struct lw_view signals = lw_view_dense(LW_F32, SHAPE(ROWS, length));
    return (struct lw_op){.kind = LW_OP_FFT,
                          .output = lw_view_dense(LW_C64, SHAPE(ROWS, length / 2 + 1)),
                          .inputs = lw_arena_copy(test_arena, &signals, sizeof signals),
                          .input_count = 1,
                          .iterations = 1,
                          .fft = {.size = *SHAPE(length)}};
}

static float *spectra_of(const struct lw_op *op, const float *signals)
{
    return run_work(op, (struct cpu_call){.inputs = {signals}, .iterations = 1}, 1);
}

// Its root mean square, as a part of the spectrum's.
static double error_of(const float *spectrum, const float *signal, int length)
{
    double *exact = LW_NEW_ARRAY(test_arena, double, (size_t)length + 2);
    fftw_plan plan = fftw_plan_dft_r2c_1d(length, exact, (fftw_complex *)exact, FFTW_ESTIMATE);
    for (int i = 0; i < length; i++)
        exact[i] = signal[i];
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    double wrong = 0;
    double whole = 0;
    for (int i = 0; i < length + 2; i++) {
        wrong += pow(spectrum[i] - exact[i], 2);
        whole += pow(exact[i], 2);
    }
    return sqrt(wrong / whole);
}

START_TEST(every_length_is_as_exact_as_single_precision_allows)
{
    int64_t length = INT64_C(1) << _i;
    struct lw_op op = real_transform(length);
    const float *signals = random_input(op.inputs, 1);
    const float *spectra = spectra_of(&op, signals);
    for (int64_t row = 0; row < ROWS; row++)
        ck_assert_double_lt(
            error_of(spectra + row * (length + 2), signals + row * length, (int)length), 2e-7);
}

START_TEST(an_infinite_sample_leaves_the_ends_real_and_other_rows_alone)
{
    const int64_t length = 256;
    struct lw_op op = real_transform(length);
    ck_assert(cpu_pairs_samples(&op));
    float *signals = LW_NEW_ARRAY(test_arena, float, ROWS *(size_t)length);
    signals[1] = INFINITY;
    const float *spectra = spectra_of(&op, signals);
    ck_assert(spectra[0] == INFINITY && spectra[length] == -INFINITY);
    ck_assert(spectra[1] == 0 && spectra[length + 1] == 0);
    for (int64_t i = length + 2; i < ROWS * (length + 2); i++)
        ck_assert(spectra[i] == 0);
}

START_TEST(every_set_of_vectors_gives_the_same_bits)
{
    enum {
        PAIRS = 128
    };
    struct lw_view view = lw_view_dense(LW_C64, SHAPE(PAIRS + 1));
    float weights[PAIRS];
    cpu_paired_weights(weights, PAIRS);
    float *plain = random_input(&view, 1);
    cpu_paired_finish(plain, weights, PAIRS, LW_VECTORS_PLAIN);
    for (enum lw_vectors vectors = 0; vectors <= lw_vectors_widest(); vectors++) {
        float *bins = random_input(&view, 1);
        cpu_paired_finish(bins, weights, PAIRS, vectors);
        ck_assert_mem_eq(bins, plain, lw_view_reach(&view, 1));
    }
}

void add_paired_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_length_is_as_exact_as_single_precision_allows, 5, 15);
    tcase_add_test(tests, an_infinite_sample_leaves_the_ends_real_and_other_rows_alone);
    tcase_add_test(tests, every_set_of_vectors_gives_the_same_bits);
}
