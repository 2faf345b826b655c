// What operators need beyond C's own, as patterns (see operators.c) for each family of dtypes.
#pragma once

extern const char lw_integer_functions[], lw_real_functions[], lw_complex_functions[];
