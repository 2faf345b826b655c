#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "device/test/objects.h"

// Leaves `number` alone if the variable is unset or empty. A plus may follow if `plus` is given.
static bool read_number(const char *name, uint64_t *number, bool *plus, struct lw_error *error)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return true;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (plus && *end == '+') {
        *plus = true;
        end++;
    }
    if (!isdigit((unsigned char)*text) || errno != 0 || *end)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "%s is '%s', but must be a whole number%s",
                       name, text, plus ? ", with or without a + after it" : "");
    return true;
}

bool test_settings_read(struct test_settings *settings, struct lw_error *error)
{
    *settings = (struct test_settings){.memory = UINT64_C(4) << 30};
    return read_number("LABWIRE_TEST_SEED", &settings->seed, NULL, error) &&
           read_number("LABWIRE_TEST_FAIL", &settings->failing_call, &settings->failure_lasts,
                       error) &&
           read_number("LABWIRE_TEST_MEMORY", &settings->memory, NULL, error) &&
           read_number("LABWIRE_TEST_AMPLE", &settings->ample_bytes, NULL, error);
}
