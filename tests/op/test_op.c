// Every kind of op against references that share no code with the engine. Built once for each
// DEVICE. LABWIRE_TEST_SEED chooses the data, and a failure names the seed to replay.
#include "op/trial.h"

const char *const device_under_test = DEVICE;

void add_tests(TCase *tests)
{
    skip_without_device(DEVICE);
    tcase_add_checked_fixture(tests, trials_begin, trials_end);
    add_copy_tests(tests);
    add_queue_tests(tests);
    add_map_tests(tests);
    add_operator_tests(tests);
    add_index_tests(tests);
    add_fold_tests(tests);
    add_fft_tests(tests);
    add_blas_tests(tests);
}
