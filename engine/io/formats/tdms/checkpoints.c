#include "io/formats/tdms/structure.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPREAD_BYTES = 1024 * 1024,
    FEWEST_SPREAD = 16, // however large each is
};

static void free_marks(void *object)
{
    struct lw_tdms_marks *marks = object;
    LW_EACH (mark, marks->spread)
        free(*mark);
    for (size_t i = 0; i < LW_TDMS_RECENT_MARKS; i++)
        free(marks->recent[i]);
}

struct lw_tdms_marks *lw_tdms_marks_create(struct lw_arena *arena)
{
    struct lw_tdms_marks *marks = LW_NEW(arena, struct lw_tdms_marks);
    *marks = (struct lw_tdms_marks){.arena = arena, .spacing = 1};
    lw_arena_defer(arena, free_marks, marks);
    return marks;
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
    struct lw_tdms_place *mark = malloc(size_of(place));
    if (!mark)
        return NULL;
    *mark = *place;
    mark->tracks.items = (struct lw_tdms_track *)(mark + 1);
    mark->listed.items = (size_t *)(mark->tracks.items + place->tracks.count);
    assign(mark, place);
    return mark;
}

static void thin_out(struct lw_tdms_marks *marks)
{
    struct lw_tdms_place **spread = marks->spread.items;
    for (size_t i = 0; i < marks->spread.count; i++) {
        if (i % 2 == 0) {
            spread[i / 2] = spread[i];
            continue;
        }
        marks->spread_bytes -= size_of(spread[i]);
        free(spread[i]);
    }
    marks->spread.count = (marks->spread.count + 1) / 2;
    marks->spacing *= 2;
}

void lw_tdms_marks_offer(struct lw_tdms_marks *marks, const struct lw_tdms_place *place,
                         int64_t segment)
{
    if (segment & (marks->spacing - 1))
        return;
    LW_PUSH(marks->arena, marks->spread, NULL);
    marks->spread.items[marks->spread.count - 1] = copy_of(place);
    if (!marks->spread.items[marks->spread.count - 1])
        lw_arena_give_up(marks->arena);
    marks->spread_bytes += size_of(place);
    if (marks->spread_bytes > SPREAD_BYTES && marks->spread.count > FEWEST_SPREAD)
        thin_out(marks);
}

void lw_tdms_marks_remember(struct lw_tdms_marks *marks, const struct lw_tdms_place *place)
{
    for (size_t i = 0; i < LW_TDMS_RECENT_MARKS; i++)
        if (marks->recent[i] && marks->recent[i]->segment.start == place->segment.start)
            return;
    free(marks->recent[marks->oldest]);
    marks->recent[marks->oldest] = copy_of(place);
    marks->oldest = (marks->oldest + 1) % LW_TDMS_RECENT_MARKS;
}

static bool precedes(const struct lw_tdms_place *place, size_t object, int64_t sample)
{
    return object >= place->tracks.count || place->tracks.items[object].before <= sample;
}

// The first mark is at the first segment, and so precedes every sample.
static const struct lw_tdms_place *nearest_spread(const struct lw_tdms_marks *marks, size_t object,
                                                  int64_t sample)
{
    size_t low = 0;
    for (size_t high = marks->spread.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (precedes(marks->spread.items[middle], object, sample))
            low = middle;
        else
            high = middle;
    }
    return marks->spread.items[low];
}

void lw_tdms_marks_seek(const struct lw_tdms_marks *marks, size_t object, int64_t sample,
                        struct lw_tdms_place *place)
{
    const struct lw_tdms_place *best = nearest_spread(marks, object, sample);
    for (size_t i = 0; i < LW_TDMS_RECENT_MARKS; i++) {
        const struct lw_tdms_place *mark = marks->recent[i];
        if (mark && mark->segment.end > best->segment.end && precedes(mark, object, sample))
            best = mark;
    }
    if (place->segment.end < best->segment.end || !precedes(place, object, sample))
        assign(place, best);
}
