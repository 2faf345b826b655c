#include "device/choose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDEX_DIGITS = 2,  // a longer number is part of a name, as in cuda:4090
    SHORTEST_UUID = 8, // anything shorter could occur in a UUID by chance
};

const char *const lw_auto_backends[] = {"cuda", "cpu", NULL};

static bool matches(const char *which, size_t index, const struct lw_device_info *info)
{
    if (!which)
        return true;
    size_t length = strlen(which);
    if (length <= INDEX_DIGITS && strspn(which, "0123456789") == length)
        return strtoul(which, NULL, 10) == index;
    return strcasestr(info->name, which) ||
           (length >= SHORTEST_UUID && strcasestr(info->uuid, which));
}

static bool find(const char *name, const char *which, struct lw_device_choice *choice,
                 struct lw_error *error)
{
    choice->backend_name = name;
    choice->backend = lw_backend_load(name, error);
    if (!choice->backend)
        return false;

    struct lw_phrase present = {""};
    for (size_t index = 0, count = 1; index < count; index++) {
        choice->index = index;
        choice->info = (struct lw_device_info){0};
        if (!choice->backend->enumerate(index, &choice->info, &count, error))
            return false;
        if (matches(which, index, &choice->info))
            return true;
        lw_phrase_add(&present, "%s%s:%zu (%s)", index ? ", " : "", name, index, choice->info.name);
    }
    return lw_fail(error, LW_CODE_DEVICE, "no such device; this machine has %s", present.text);
}

// A failure adds its reason to `passed_over`.
static bool try_candidate(const char *name, const char *which, struct lw_device_choice *choice)
{
    struct lw_error reason;
    if (find(name, which, choice, &reason))
        return true;
    size_t used = strlen(choice->passed_over);
    snprintf(choice->passed_over + used, sizeof choice->passed_over - used, "%s%s%s%.64s: %.512s",
             used ? "; " : "", name, which ? ":" : "", which ? which : "", reason.message);
    return false;
}

static bool try_spec(const struct lw_device_spec *spec, struct lw_device_choice *choice)
{
    if (spec->backend)
        return try_candidate(spec->backend, spec->which, choice);
    for (const char *const *name = lw_auto_backends; *name; name++)
        if (try_candidate(*name, NULL, choice))
            return true;
    return false;
}

bool lw_device_choose(const struct lw_device_spec *specs, size_t count,
                      struct lw_device_choice *choice, struct lw_error *error)
{
    *choice = (struct lw_device_choice){0};
    for (size_t i = 0; i < count; i++)
        if (try_spec(&specs[i], choice))
            return true;
    return lw_fail(error, LW_CODE_DEVICE, "cannot use device %s", choice->passed_over);
}
