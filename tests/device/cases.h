// The parts of the device suite.
#pragma once

#include "support/suite.h"

void add_choice_tests(TCase *tests);
void add_wrapper_tests(TCase *tests);
void add_validation_tests(TCase *tests);
void add_strictness_tests(TCase *tests);
