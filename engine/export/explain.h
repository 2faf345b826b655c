// A plan in words: what is fused, grouped and overlapped, why the rest is not, and the memory.
#pragma once

#include "plan/plan.h"

// The text is in the plan's arena, so call under its guard.
const char *lw_explanation(const struct lw_plan *plan);
