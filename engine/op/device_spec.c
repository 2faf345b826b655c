#include "op/device_spec.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"

static const char *const backends[] = {"cpu", "cuda", "opencl", "test"};

static bool fail_unknown(const char *text, size_t length, struct lw_error *error)
{
    struct lw_phrase typed = {""};
    lw_phrase_add(&typed, "%.*s", (int)length, text);
    struct lw_spelling spelling = {.typed = typed.text};
    lw_spelling_offer(&spelling, "auto");
    for (size_t i = 0; i < LW_COUNT(backends); i++)
        lw_spelling_offer(&spelling, backends[i]);
    if (lw_spelling_is_close(&spelling))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "unknown device '%s'; did you mean '%s'?", text,
                       spelling.best);
    return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "unknown device '%s'; use auto, cpu, cuda, opencl, or cuda: or opencl: and an "
                   "index, a UUID or part of a name",
                   text);
}

bool lw_device_spec_parse(const char *text, struct lw_device_spec *spec, struct lw_error *error)
{
    *spec = (struct lw_device_spec){0};
    if (strcasecmp(text, "auto") == 0)
        return true;
    size_t length = strcspn(text, ":");
    for (size_t i = 0; i < LW_COUNT(backends); i++)
        if (strlen(backends[i]) == length && strncasecmp(text, backends[i], length) == 0)
            spec->backend = backends[i];
    if (!spec->backend)
        return fail_unknown(text, length, error);
    spec->which = text[length] ? text + length + 1 : NULL;
    if (spec->which && !*spec->which)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "device '%s' lacks an index, a UUID or part of a name after the colon",
                       text);
    return true;
}
