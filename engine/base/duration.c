#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

static const double longest = 100 * 365.25 * 86400;

static const struct {
    const char *name;
    double seconds;
} units[] = {
    {"d", 86400}, {"h", 3600},  {"min", 60},  {"m", 60},    {"s", 1},
    {"sec", 1},   {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6},
};

// The seconds in the unit of that name, or 0 if there is none.
static double unit_of(const char *name, size_t length)
{
    for (size_t i = 0; i < LW_COUNT(units); i++)
        if (strlen(units[i].name) == length && strncmp(units[i].name, name, length) == 0)
            return units[i].seconds;
    return 0;
}

// "1h30" is refused, since it could mean minutes or seconds.
bool lw_parse_duration(const char *text, double *seconds)
{
    *seconds = 0;
    for (double previous = INFINITY; *text; text += strspn(text, " ")) {
        char *end = NULL;
        double number = strtod(text, &end);
        if (end == text || text + strspn(text, "0123456789.eE+-") < end || *text == '-')
            return false;
        text = end + strspn(end, " ");
        size_t length = strcspn(text, "0123456789. ");
        double unit = !*text && isinf(previous) ? 1 : unit_of(text, length);
        if (unit == 0 || unit >= previous)
            return false;
        *seconds += number * unit;
        previous = unit;
        text += length;
    }
    return *seconds > 0 && *seconds <= longest;
}
