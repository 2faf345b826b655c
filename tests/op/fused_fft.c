// One fused FFT against the DFT's defining sum. The suites in fused/ hold every form against the
// three ops that it stands for.
#include <math.h>

#include "op/fused/example.h"
#include "op/trial.h"

START_TEST(fused_fft_gives_the_power_of_each_bin)
{
    enum {
        LENGTH = 256
    };
    const struct lw_op *op = example_op(
        test_arena, &(struct example){FORWARD, LENGTH, 2, *SHAPE(3), .store = STORE_POWER});
    struct trial *trial =
        trial_create(op->kind, op->output.dtype, &op->output.shape, op->iterations);
    trial->op.fused = op->fused;
    trial->tolerance = rounding_tolerance(LW_F32);
    trial_add_input(trial, op->inputs[0]);
    for (int64_t i = 0; i < trial_count(trial); i++) {
        int64_t bin = i % LENGTH;
        number sum = 0;
        for (int64_t n = 0; n < LENGTH; n++)
            sum += trial_input(trial, 0, i - bin + n) *
                   cexpl(-2 * M_PIl * I * (long double)(n * bin % LENGTH) / LENGTH);
        trial_expect(trial, i, sum * conjl(sum));
    }
    trial_check(trial);
}

void add_fused_fft_tests(TCase *tests)
{
    tcase_add_test(tests, fused_fft_gives_the_power_of_each_bin);
}
