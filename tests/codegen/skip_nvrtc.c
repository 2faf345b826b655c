#include "support/suite.h"

void add_tests(TCase *tests)
{
    (void)tests;
    skip_suite("this build has no CUDA toolkit");
}
