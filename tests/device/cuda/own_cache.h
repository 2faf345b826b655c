// Gives each test an empty cache of kernels, in the folder `labwire` of its own.
#pragma once

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/suite.h"

static inline void use_own_cache(void)
{
    char folder[PATH_MAX];
    ck_assert_ptr_nonnull(getcwd(folder, sizeof folder));
    ck_assert_int_eq(setenv("XDG_CACHE_HOME", folder, 1), 0);
}
