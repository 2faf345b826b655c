#include "api/search.h"

#include "os/libc.h"

// Running needs little more memory than preparing, so the first step back is 1/1024 of the value.
enum {
    FIRST_RETREAT_SHARE = 1024
};

// The answer lies from `low` up to but not including `high`.
struct bracket {
    const struct lw_search *search;
    enum lw_trial trial;
    int64_t low, high;
    bool low_fits;        // else it is invalid, or below the least
    bool high_is_invalid; // else it is too large, or above the most
    int64_t latest;       // that was tried
};

// An invalid value may only be an overshoot, and so the search turns back from it. False if broken.
static bool narrow(struct bracket *bracket, int64_t value)
{
    const struct lw_search *search = bracket->search;
    enum lw_verdict verdict = search->try(search->context, bracket->trial, value);
    bracket->latest = value;
    if (verdict == LW_FITS || (verdict == LW_INVALID && !bracket->low_fits)) {
        bracket->low = value;
        bracket->low_fits = verdict == LW_FITS;
    } else {
        bracket->high = value;
        bracket->high_is_invalid = verdict == LW_INVALID;
    }
    return verdict != LW_BROKEN;
}

static bool is_open(const struct bracket *bracket)
{
    return bracket->low < bracket->high - 1;
}

static bool bisect(struct bracket *bracket)
{
    while (is_open(bracket))
        if (!narrow(bracket, bracket->low + (bracket->high - bracket->low) / 2))
            return false;
    return true;
}

static bool advance(struct bracket *bracket)
{
    while (bracket->low_fits && bracket->high > bracket->search->most && is_open(bracket)) {
        int64_t room = bracket->search->most - bracket->low;
        if (!narrow(bracket, bracket->low + MIN(MAX(bracket->low, 1), room)))
            return false;
    }
    return true;
}

static bool retreat(struct bracket *bracket)
{
    for (int64_t step = bracket->high / FIRST_RETREAT_SHARE + 1;
         !bracket->low_fits && step < bracket->high - bracket->low; step *= 2)
        if (!narrow(bracket, bracket->high - step))
            return false;
    return true;
}

static enum lw_finding conclude(const struct bracket *bracket, bool is_whole, int64_t *value)
{
    bool is_found = bracket->low_fits && !bracket->high_is_invalid;
    *value = !is_whole ? bracket->latest : is_found ? bracket->low : bracket->high;
    if (!is_whole)
        return LW_ENDS_BROKEN;
    return is_found ? LW_FOUND : bracket->low_fits ? LW_ENDS_INVALID : LW_NOTHING_FITS;
}

static enum lw_finding prepare_largest(const struct lw_search *search, int64_t *value)
{
    struct bracket bracket = {search, LW_TRY_PREPARING, search->least - 1,
                              .high = search->most + 1};
    bool is_whole = narrow(&bracket, search->first);
    if (is_whole && bracket.low == search->first && !bracket.low_fits) {
        *value = search->first;
        return LW_ENDS_INVALID;
    }
    return conclude(&bracket, is_whole && advance(&bracket) && bisect(&bracket), value);
}

static enum lw_finding run_largest(const struct lw_search *search, int64_t *value)
{
    struct bracket bracket = {search, LW_TRY_RUNNING, search->least - 1, .high = *value + 1};
    return conclude(&bracket, narrow(&bracket, *value) && retreat(&bracket) && bisect(&bracket),
                    value);
}

// The failed attempts of the search may have left the device short of memory, or worse.
static bool still_fits(const struct lw_search *search, int64_t value)
{
    return search->try(search->context, LW_TRY_PREPARING, value) == LW_FITS;
}

enum lw_finding lw_search(const struct lw_search *search, int64_t *value)
{
    enum lw_finding finding = prepare_largest(search, value);
    if (finding != LW_FOUND)
        return finding;
    if (!still_fits(search, *value) &&
        !(search->reset(search->context) && still_fits(search, *value)))
        return LW_DEVICE_SPOILT;
    return run_largest(search, value);
}
