#include "io/formats/tdms/structure.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPREAD_BYTES = 1024 * 1024,
    FEWEST_SPREAD = 16, // kept however large each is
};

static void free_checkpoints(void *object)
{
    struct lw_tdms_checkpoints *checkpoints = object;
    LW_EACH (checkpoint, checkpoints->spread)
        free(*checkpoint);
    for (size_t i = 0; i < LW_TDMS_RECENT_CHECKPOINTS; i++)
        free(checkpoints->recent[i]);
}

struct lw_tdms_checkpoints *lw_tdms_checkpoints_create(struct lw_arena *arena)
{
    struct lw_tdms_checkpoints *checkpoints = LW_NEW(arena, struct lw_tdms_checkpoints);
    *checkpoints = (struct lw_tdms_checkpoints){.arena = arena, .spacing = 1};
    lw_arena_defer(arena, free_checkpoints, checkpoints);
    return checkpoints;
}

static size_t size_of(const struct lw_tdms_place *place)
{
    return sizeof *place + place->tracks.count * sizeof *place->tracks.items +
           place->listed.count * sizeof *place->listed.items;
}

// `to` has room for the objects of `from`, and may know of later ones.
static void assign(struct lw_tdms_place *to, const struct lw_tdms_place *from)
{
    to->segment = from->segment;
    for (size_t i = 0; i < to->tracks.count; i++)
        to->tracks.items[i] =
            i < from->tracks.count ? from->tracks.items[i] : (struct lw_tdms_track){0};
    to->listed.count = from->listed.count;
    for (size_t i = 0; i < from->listed.count; i++)
        to->listed.items[i] = from->listed.items[i];
}

static struct lw_tdms_place *copy_of(const struct lw_tdms_place *place)
{
    struct lw_tdms_place *checkpoint = malloc(size_of(place));
    if (!checkpoint)
        return NULL;
    *checkpoint = *place;
    checkpoint->tracks.items = (struct lw_tdms_track *)(checkpoint + 1);
    checkpoint->listed.items = (size_t *)(checkpoint->tracks.items + place->tracks.count);
    assign(checkpoint, place);
    return checkpoint;
}

static void thin_out(struct lw_tdms_checkpoints *checkpoints)
{
    struct lw_tdms_place **spread = checkpoints->spread.items;
    for (size_t i = 0; i < checkpoints->spread.count; i++) {
        if (i % 2 == 0) {
            spread[i / 2] = spread[i];
            continue;
        }
        checkpoints->spread_bytes -= size_of(spread[i]);
        free(spread[i]);
    }
    checkpoints->spread.count = (checkpoints->spread.count + 1) / 2;
    checkpoints->spacing *= 2;
}

void lw_tdms_checkpoints_offer(struct lw_tdms_checkpoints *checkpoints,
                               const struct lw_tdms_place *place, int64_t segment)
{
    if (segment & (checkpoints->spacing - 1))
        return;
    LW_PUSH(checkpoints->arena, checkpoints->spread, NULL);
    checkpoints->spread.items[checkpoints->spread.count - 1] = copy_of(place);
    if (!checkpoints->spread.items[checkpoints->spread.count - 1])
        lw_arena_give_up(checkpoints->arena);
    checkpoints->spread_bytes += size_of(place);
    if (checkpoints->spread_bytes > SPREAD_BYTES && checkpoints->spread.count > FEWEST_SPREAD)
        thin_out(checkpoints);
}

void lw_tdms_checkpoints_remember(struct lw_tdms_checkpoints *checkpoints,
                                  const struct lw_tdms_place *place)
{
    for (size_t i = 0; i < LW_TDMS_RECENT_CHECKPOINTS; i++)
        if (checkpoints->recent[i] && checkpoints->recent[i]->segment.start == place->segment.start)
            return;
    free(checkpoints->recent[checkpoints->oldest]);
    checkpoints->recent[checkpoints->oldest] = copy_of(place);
    checkpoints->oldest = (checkpoints->oldest + 1) % LW_TDMS_RECENT_CHECKPOINTS;
}

static bool precedes(const struct lw_tdms_place *place, size_t object, int64_t sample)
{
    return object >= place->tracks.count || place->tracks.items[object].before <= sample;
}

// The first checkpoint is at the first segment, and so precedes every sample.
static const struct lw_tdms_place *nearest_spread(const struct lw_tdms_checkpoints *checkpoints,
                                                  size_t object, int64_t sample)
{
    size_t low = 0;
    for (size_t high = checkpoints->spread.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (precedes(checkpoints->spread.items[middle], object, sample))
            low = middle;
        else
            high = middle;
    }
    return checkpoints->spread.items[low];
}

void lw_tdms_checkpoints_seek(const struct lw_tdms_checkpoints *checkpoints, size_t object,
                              int64_t sample, struct lw_tdms_place *place)
{
    const struct lw_tdms_place *best = nearest_spread(checkpoints, object, sample);
    for (size_t i = 0; i < LW_TDMS_RECENT_CHECKPOINTS; i++) {
        const struct lw_tdms_place *checkpoint = checkpoints->recent[i];
        if (checkpoint && checkpoint->segment.end > best->segment.end &&
            precedes(checkpoint, object, sample))
            best = checkpoint;
    }
    if (place->segment.end < best->segment.end || !precedes(place, object, sample))
        assign(place, best);
}
