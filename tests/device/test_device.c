#include <stdlib.h>

#include "device/cases.h"

void add_tests(TCase *tests)
{
    if (!HAVE_CPU)
        skip_suite("the cpu and test back ends were not built");
    unsetenv("LABWIRE_TEST_SEED"); // these tests choose their own
    add_choice_tests(tests);
    add_wrapper_tests(tests);
    add_validation_tests(tests);
    add_strictness_tests(tests);
}
