// Lengths of time as people type them.
#pragma once

#include <stdbool.h>

// Takes "8h", "90 min", "1h30m", "500us" or bare seconds. False unless it is above 0.
bool lw_parse_duration(const char *text, double *seconds);
