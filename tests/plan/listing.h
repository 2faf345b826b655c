// A plan as text, for tests to compare.
#pragma once

#include "plan/plan.h"

const struct lw_step *first_loop(const struct lw_plan *plan);

// The first loop's instructions, each with the bytes that it makes. A * marks work in place, a !
// hoisted work, and a + work that is put off to the end of a run.
const char *listing(const struct lw_plan *plan);
