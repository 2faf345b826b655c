
#include <inttypes.h>

#include "io/formats/tdms/channel.h"

static void count_segment(struct lw_tdms *tdms)
{
    const struct lw_tdms_place *place = &tdms->walk.place;
    const struct lw_tdms_segment *segment = &place->segment;
    lw_tdms_checkpoints_offer(tdms->checkpoints, place, tdms->segments++);
    tdms->header_bytes += segment->data - segment->start;
    if (segment->is_cut)
        tdms->cut_at = segment->start;
    if (segment->is_uneven && tdms->uneven_at < 0)
        tdms->uneven_at = segment->start;
    if (segment->data == segment->end)
        return;
    LW_EACH (id, place->listed) {
        const struct lw_tdms_track *track = &place->tracks.items[*id];
        struct lw_tdms_object *object = tdms->catalog.objects.items[*id];
        if (track->samples == 0)
            continue;
        if (object->waveform && lw_tdms_is_channel(object))
            lw_tdms_waveform_apply(tdms->catalog.arena, object);
        object->length += track->samples;
        object->chunks += MAX(segment->chunks, 1);
        object->most_in_a_segment = MAX(object->most_in_a_segment, track->samples);
        object->is_interleaved |= track->stride != track->index.type->size;
    }
}

struct lw_tdms *lw_tdms_scan(struct lw_arena *arena, const struct lw_file *file,
                             struct lw_error *error)
{
    struct lw_tdms *tdms = LW_NEW(arena, struct lw_tdms);
    struct lw_tdms_walk *walk = &tdms->walk;
    tdms->catalog.arena = arena;
    tdms->checkpoints = lw_tdms_checkpoints_create(arena);
    tdms->cut_at = tdms->uneven_at = -1;
    walk->catalog = &tdms->catalog;
    walk->cache.file = file;
    walk->is_first = true;
    while (!lw_tdms_at_end(walk)) {
        if (!lw_tdms_step(walk, error))
            return NULL;
        count_segment(tdms);
    }
    size_t objects = tdms->catalog.objects.count;
    if (objects == 0) {
        lw_error_set(error, LW_CODE_FILE_IO, "%s ends at byte %" PRId64 ", before any channel",
                     file->name, file->size);
        return NULL;
    }
    LW_EACH (object, tdms->catalog.objects)
        if ((*object)->waveform && lw_tdms_is_channel(*object))
            lw_tdms_waveform_finish(arena, *object, tdms->cut_at >= 0);
    // Later walks run where the arena may not be used, so the list gets all the room it can need.
    walk->is_first = false;
    walk->place.listed.items = LW_NEW_ARRAY(arena, size_t, objects);
    walk->place.listed.capacity = objects;
    walk->place.segment.end = 0;
    return tdms;
}
