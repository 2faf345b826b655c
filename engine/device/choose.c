#include "device/choose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDEX_DIGITS = 2,  // a longer number is part of a name, as in cuda:4090
    SHORTEST_UUID = 8, // anything shorter could occur in a UUID by chance
};

const char *const lw_auto_backends[] = {"cuda", "opencl", "cpu", NULL};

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

// A back end and a choice among its devices, from a spec or from `auto`.
struct candidate {
    const char *backend, *which;
    const struct lw_device_needs *needs; // NULL to take the device unchecked
    bool is_automatic;
    size_t turn;
};

static bool has_user_code(const struct lw_device_needs *needs)
{
    LW_EACH (task, needs->tasks)
        if (lw_op_descriptor(task->op->kind)->runs_user_code)
            return true;
    return false;
}

static bool suit_backend(const struct lw_device_needs *needs, const char *backend,
                         struct lw_error *error)
{
    LW_EACH (task, needs->tasks) {
        const struct lw_op_descriptor *kind = lw_op_descriptor(task->op->kind);
        if (kind->suits_backend && !kind->suits_backend(task->op, backend, task->id, error))
            return false;
    }
    return true;
}

bool lw_backend_has_op(const struct lw_backend *backend, const struct lw_op *op,
                       struct lw_error *error)
{
    return backend->has_op(op->kind) ||
           lw_fail(error, LW_CODE_DEVICE, "the back end lacks the op '%s'",
                   lw_op_descriptor(op->kind)->name);
}

bool lw_device_meets(const struct lw_device_choice *choice, const struct lw_device_needs *needs,
                     struct lw_error *error)
{
    if (needs->managed && choice->info.lacks_managed_memory)
        return lw_fail(error, LW_CODE_DEVICE, "'%s' asks for managed memory, and it has none",
                       needs->managed);
    if (needs->doubles && choice->info.lacks_doubles)
        return lw_fail(error, LW_CODE_DEVICE, "'%s' works on f64, and it has no double precision",
                       needs->doubles);
    if (!suit_backend(needs, choice->backend_name, error))
        return false;
    const struct lw_backend *backend = choice->backend;
    struct lw_error cause;
    LW_EACH (task, needs->tasks)
        if (!lw_backend_has_op(backend, task->op, &cause) ||
            (backend->can_run && !backend->can_run(&choice->info, task->op, needs->arena, &cause)))
            return lw_fail(error, cause.code, "for '%s', %.1024s", task->id, cause.message);
    return true;
}

// Adds the reason to `passed_over`, and returns false.
static bool pass_over(struct lw_device_choice *choice, const char *which,
                      const struct lw_error *reason)
{
    choice->lacked_memory = reason->code == LW_CODE_OUT_OF_MEMORY;
    size_t used = strlen(choice->passed_over);
    snprintf(choice->passed_over + used, sizeof choice->passed_over - used, "%s%s%s%.64s: %.512s",
             used ? "; " : "", choice->backend_name, which ? ":" : "", which ? which : "",
             reason->message);
    return false;
}

static bool describe(struct lw_device_choice *choice, size_t index, size_t *count,
                     struct lw_error *error)
{
    choice->index = index;
    choice->info = (struct lw_device_info){0};
    return choice->backend->enumerate(index, &choice->info, count, error);
}

// Finds the first device that matches, and counts them all.
static bool find(const char *which, struct lw_device_choice *choice, size_t *count,
                 struct lw_error *error)
{
    choice->backend = lw_backend_load(choice->backend_name, error);
    if (!choice->backend)
        return false;

    struct lw_phrase present = {""};
    for (size_t index = 0; index == 0 || index < *count; index++) {
        if (!describe(choice, index, count, error))
            return false;
        if (matches(which, index, &choice->info))
            return true;
        lw_phrase_add(&present, "%s%s:%zu (%s)", index ? ", " : "", choice->backend_name, index,
                      choice->info.name);
    }
    return lw_fail(error, LW_CODE_DEVICE, "no such device; this machine has %s", present.text);
}

// A back end lists its GPUs first. `auto` leaves the host's processor to the cpu back end, unless
// the graph has a user's kernel.
static bool is_wanted(const struct candidate *candidate, const struct lw_device_choice *choice)
{
    return matches(candidate->which, choice->index, &choice->info) &&
           (!candidate->is_automatic || !choice->info.is_processor ||
            has_user_code(candidate->needs));
}

static bool is_able(const struct candidate *candidate, const struct lw_device_choice *choice,
                    struct lw_error *error)
{
    return !candidate->needs || lw_device_meets(choice, candidate->needs, error);
}

// Goes on from the first device that matches to the first that can do the work.
static bool skip_unable(const struct candidate *candidate, struct lw_device_choice *choice,
                        size_t count)
{
    struct lw_error reason;
    for (;;) {
        if (is_wanted(candidate, choice)) {
            if (is_able(candidate, choice, &reason))
                return true;
            struct lw_phrase index = {""};
            lw_phrase_add(&index, "%zu", choice->index);
            pass_over(choice, index.text, &reason);
        }
        if (choice->index + 1 == count)
            return false;
        if (!describe(choice, choice->index + 1, &count, &reason))
            return pass_over(choice, candidate->which, &reason);
    }
}

// Moves on by `turn` suitable devices. A processor never stands in for a GPU.
static bool take_turn(const struct candidate *candidate, struct lw_device_choice *choice,
                      size_t count)
{
    bool wants_processor = choice->info.is_processor;
    struct lw_error reason;
    for (size_t turn = candidate->turn; turn > 0;) {
        if (!describe(choice, (choice->index + 1) % count, &count, &reason))
            return pass_over(choice, candidate->which, &reason);
        turn -= is_wanted(candidate, choice) && choice->info.is_processor == wants_processor &&
                is_able(candidate, choice, &reason);
    }
    return true;
}

// The descriptors are asked first, which spares loading a back end that an op does not suit.
static bool try_candidate(const struct candidate *candidate, struct lw_device_choice *choice)
{
    struct lw_error reason;
    size_t count = 0;
    choice->backend_name = candidate->backend;
    if ((candidate->needs && !suit_backend(candidate->needs, candidate->backend, &reason)) ||
        !find(candidate->which, choice, &count, &reason))
        return pass_over(choice, candidate->which, &reason);
    if (!is_wanted(candidate, choice))
        return pass_over(choice, candidate->which, &(struct lw_error){.message = "it has no GPU"});
    return skip_unable(candidate, choice, count) && take_turn(candidate, choice, count);
}

static bool try_auto(const struct lw_device_needs *needs, struct lw_device_choice *choice)
{
    for (const char *const *name = lw_auto_backends; *name; name++)
        if (try_candidate(&(struct candidate){*name, NULL, needs, true, needs->turn}, choice))
            return true;
    return false;
}

bool lw_device_choose(const struct lw_device_needs *needs, const struct lw_device_spec *specs,
                      size_t count, struct lw_device_choice *choice, struct lw_error *error)
{
    *choice = (struct lw_device_choice){0};
    for (size_t i = 0; i < count; i++) {
        struct candidate named = {specs[i].backend, specs[i].which, i + 1 < count ? needs : NULL,
                                  false, needs->turn};
        if (named.backend ? try_candidate(&named, choice) : try_auto(needs, choice))
            return true;
    }
    return lw_fail(error, choice->lacked_memory ? LW_CODE_OUT_OF_MEMORY : LW_CODE_DEVICE,
                   "cannot use device %s", choice->passed_over);
}
