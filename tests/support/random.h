// Seeded random numbers, the same on every machine. The state is the seed.
#pragma once

#include <stdint.h>

uint64_t random_bits(uint64_t *state);

// From 0 to bound - 1.
int64_t random_below(uint64_t *state, int64_t bound);

// From -1 to 1.
double random_signed(uint64_t *state);
