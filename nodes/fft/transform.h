// The six transforms that an FFT library can plan, under cuFFT's names.
#pragma once

#include "node/type.h"

// Ends with NULL. A transform is an index into it.
extern const char *const lw_transform_names[];

int lw_transform_of(const struct lw_library *library);

// Sets the library's `from` and `to`.
void lw_transform_apply(int transform, struct lw_library *library);
