#include "fixture.h"

void add_tests(TCase *tests)
{
    add_npy_tests(tests);
    add_source_tests(tests);
    add_pipe_tests(tests);
    add_sink_tests(tests);
}
