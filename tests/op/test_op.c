// Every kind of op against references that share no code with the engine. Built once for each
// DEVICE. LABWIRE_TEST_SEED chooses the data, and a failure names the seed to replay.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "op/trial.h"

const char *const device_under_test = DEVICE;

// Looks in a child, since CUDA is unusable after a fork from a process that has used it.
static void skip_without_device(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct lw_device_choice choice;
        if (!choose_device(DEVICE, &choice))
            skip_suite(last_error.message);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        _exit(EXIT_FAILURE);
    if (WEXITSTATUS(status) != EXIT_SUCCESS)
        _exit(WEXITSTATUS(status));
}

void add_tests(TCase *tests)
{
    skip_without_device();
    tcase_add_checked_fixture(tests, trials_begin, trials_end);
    add_copy_tests(tests);
    add_queue_tests(tests);
    add_map_tests(tests);
    add_fft_tests(tests);
    add_gemm_tests(tests);
}
