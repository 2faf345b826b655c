#include "io/formats/tdms/channel.h"

#include "base/containers.h"
#include "os/thread.h"

enum {
    LONG_RUN = 4096, // bytes that are worth a system call of their own
    MOST_DEFERRED = 64,
};

// Long runs that are read once the walk is free for other threads.
struct deferred {
    struct long_run {
        int64_t position, bytes;
        char *into;
        const struct lw_tdms_scale *scale;
    } runs[MOST_DEFERRED];
    size_t count;
};

// A request for samples of one channel that are still to be copied.
struct request {
    const struct lw_tdms_channel *channel;
    int64_t next, end;
    char *into;
    struct deferred *deferred; // NULL if the result is interleaved
};

// A request whose next sample lies outside the cache.
struct wait {
    int64_t position;
    struct request *request;
};

struct gather {
    struct lw_tdms *tdms;
    struct lw_tdms_channels channels;
    enum lw_dtype dtype;
    int64_t length;
    int64_t size, step; // of a value, and from one to the next of a channel in the result
    int64_t longest_span;
    struct request *requests;
    struct wait *waits; // room for one for each request
    size_t request_count;
    lw_mutex lock; // guards the walk, its checkpoints and the requests
};

// Samples that follow one another at the track's stride.
struct run {
    int64_t position, count;
};

static bool fail_as_changed(const struct gather *gather, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_FILE_IO, "%s has changed since it was opened",
                   gather->tdms->walk.cache.file->name);
}

static bool is_here(const struct lw_tdms_track *track, const struct request *request)
{
    return request->next < request->end && track->before <= request->next &&
           request->next < track->before + track->samples;
}

static struct run next_run(const struct lw_tdms_segment *segment, const struct lw_tdms_track *track,
                           const struct request *request)
{
    int64_t sample = request->next - track->before;
    int64_t values = track->index.values;
    int64_t chunk = sample < values ? 0 : sample / values;
    int64_t within = sample - chunk * values;
    return (struct run){
        .position = segment->data + chunk * segment->chunk_bytes + within * track->stride +
                    (chunk < segment->chunks ? track->offset : track->tail_offset),
        .count = MIN(MIN(values - within, track->samples - sample), request->end - request->next)};
}

// A scale changes only between segments, and so never within a run.
static const struct lw_tdms_scale *scale_of(const struct request *request)
{
    return lw_tdms_scale_at(&request->channel->periods, request->next);
}

// Copies what the cache has of a run. Returns the count, which may be 0.
static int64_t copy_from_cache(const struct gather *gather, const struct lw_tdms_track *track,
                               struct run run, const struct request *request)
{
    const struct lw_tdms_walk *walk = &gather->tdms->walk;
    const struct lw_tdms_cache *cache = &walk->cache;
    int64_t size = track->index.span;
    if (!lw_tdms_cache_has(cache, run.position, size))
        return 0;
    if (!lw_tdms_cache_has(cache, run.position, (run.count - 1) * track->stride + size))
        run.count = (cache->end - run.position - size) / track->stride + 1;
    struct lw_tdms_stored stored = {.bytes = cache->bytes + (run.position - cache->begin),
                                    .stride = track->stride,
                                    .dtype = track->index.type->dtype,
                                    .swapped = lw_tdms_is_swapped(walk->place.segment.flags),
                                    .is_extended = track->index.type->is_extended,
                                    .is_line = track->index.is_line,
                                    .bit = track->index.bit};
    lw_tdms_scale_copy(scale_of(request), &stored, run.count, gather->dtype, request->into,
                       gather->step);
    return run.count;
}

static bool is_as_wanted(const struct gather *gather, const struct lw_tdms_track *track)
{
    return track->stride == gather->size && gather->step == gather->size &&
           track->index.type->dtype == gather->dtype && !track->index.is_line &&
           !lw_tdms_is_swapped(gather->tdms->walk.place.segment.flags);
}

// A scaled channel comes this way only if it is stored as f64, and so is scaled where it lands.
static bool read_in_place(const struct gather *gather, const struct long_run *run,
                          struct lw_error *error)
{
    if (!lw_file_read(gather->tdms->walk.cache.file, run->position, (size_t)run->bytes, run->into,
                      error))
        return false;
    if (run->scale->steps.count)
        lw_tdms_scale_copy(run->scale,
                           &(struct lw_tdms_stored){run->into, gather->size, .dtype = LW_F64},
                           run->bytes / gather->size, LW_F64, run->into, gather->size);
    return true;
}

static bool read_long_run(const struct gather *gather, int64_t position, int64_t bytes,
                          const struct request *request, struct lw_error *error)
{
    struct long_run run = {position, bytes, request->into, scale_of(request)};
    struct deferred *deferred = request->deferred;
    if (!deferred || deferred->count == MOST_DEFERRED)
        return read_in_place(gather, &run, error);
    deferred->runs[deferred->count++] = run;
    return true;
}

// Copies until the segment has no more or the cache must move, and then lowers `*needed`.
static bool drain(const struct gather *gather, struct request *request, int64_t *needed,
                  struct lw_error *error)
{
    const struct lw_tdms_walk *walk = &gather->tdms->walk;
    const struct lw_tdms_object *object = request->channel->object;
    const struct lw_tdms_track *track = &walk->place.tracks.items[object->id];
    while (is_here(track, request)) {
        const struct lw_tdms_type *type = track->index.type;
        if (type->not_numbers || type->dtype != object->type->dtype ||
            track->index.span != object->span)
            return fail_as_changed(gather, error);
        struct run run = next_run(&walk->place.segment, track, request);
        int64_t bytes = run.count * gather->size;
        if (bytes < LONG_RUN || !is_as_wanted(gather, track))
            run.count = copy_from_cache(gather, track, run, request);
        else if (!read_long_run(gather, run.position, bytes, request, error))
            return false;
        if (run.count == 0) {
            *needed = MIN(*needed, run.position);
            break;
        }
        request->next += run.count;
        request->into += request->next < request->end ? run.count * gather->step : 0;
    }
    return true;
}

static bool comes_first(const void *a, const void *b)
{
    return ((const struct wait *)a)->position < ((const struct wait *)b)->position;
}

static bool drain_or_wait(const struct gather *gather, struct request *request,
                          struct lw_heap *waits, struct lw_error *error)
{
    struct wait wait = {INT64_MAX, request};
    if (!drain(gather, request, &wait.position, error))
        return false;
    if (wait.position < INT64_MAX)
        lw_heap_push(waits, &wait);
    return true;
}

// Every channel takes what it can from the cache before the cache moves, so no byte is read twice.
// Of thousands of channels few may have anything there, so the rest wait in a heap by position.
static bool drain_segment(const struct gather *gather, struct lw_error *error)
{
    struct lw_tdms_cache *cache = &gather->tdms->walk.cache;
    struct lw_heap waits = {gather->waits, sizeof *gather->waits, .goes_first = comes_first};
    for (size_t i = 0; i < gather->request_count; i++)
        if (!drain_or_wait(gather, &gather->requests[i], &waits, error))
            return false;
    while (waits.count > 0) {
        struct wait next;
        lw_heap_pop(&waits, &next);
        if (!(lw_tdms_cache_has(cache, next.position, gather->longest_span) ||
              lw_tdms_cache_move(cache, next.position, gather->longest_span, error)) ||
            !drain_or_wait(gather, next.request, &waits, error))
            return false;
    }
    return true;
}

static bool step(const struct gather *gather, struct lw_error *error)
{
    struct lw_tdms_walk *walk = &gather->tdms->walk;
    if (lw_tdms_at_end(walk) ? fail_as_changed(gather, error) : lw_tdms_step(walk, error))
        return true;
    walk->place.segment.end = 0;
    return false;
}

// Channels that were written together are all complete after the walk for the first.
static bool satisfy(const struct gather *gather, struct lw_error *error)
{
    struct lw_tdms *tdms = gather->tdms;
    struct lw_tdms_place *place = &tdms->walk.place;
    bool is_marked = false;
    for (struct request *request = gather->requests;
         request < gather->requests + gather->request_count; request++) {
        if (request->next == request->end)
            continue;
        size_t object = request->channel->object->id;
        lw_tdms_checkpoints_seek(tdms->checkpoints, object, request->next, place);
        for (;;) {
            if (!is_marked && is_here(&place->tracks.items[object], request)) {
                lw_tdms_checkpoints_remember(tdms->checkpoints, place);
                is_marked = true;
            }
            if (!drain_segment(gather, error))
                return false;
            if (request->next == request->end)
                break;
            if (!step(gather, error))
                return false;
        }
    }
    return true;
}

static bool read_channel(struct gather *gather, struct request request, struct lw_error *error)
{
    struct deferred deferred = {.count = 0};
    lw_mutex_lock(&gather->lock);
    gather->requests[0] = request;
    gather->requests[0].deferred = &deferred;
    bool read = satisfy(gather, error);
    lw_mutex_unlock(&gather->lock);
    for (struct long_run *run = deferred.runs; read && run < deferred.runs + deferred.count; run++)
        read = read_in_place(gather, run, error);
    return read;
}

static bool read_by_channel(void *state, int64_t position, size_t bytes, void *into,
                            struct lw_error *error)
{
    struct gather *gather = state;
    int64_t value = position / gather->size;
    for (int64_t done = 0, total = (int64_t)bytes / gather->size; done < total;) {
        const struct lw_tdms_channel *channel =
            &gather->channels.all.items[(value + done) / gather->length];
        int64_t first = (value + done) % gather->length;
        int64_t count = MIN(total - done, gather->length - first);
        char *values = (char *)into + done * gather->size;
        struct request request = {channel, first, first + count, .into = values};
        if (!read_channel(gather, request, error))
            return false;
        done += count;
    }
    return true;
}

// A channel's part of the values from `first` to `end` of the interleaved array.
static struct request share_of(const struct gather *gather, size_t channel, int64_t first,
                               int64_t end, char *into)
{
    int64_t channels = (int64_t)gather->request_count;
    int64_t round_up = channels - 1 - (int64_t)channel;
    struct request request = {&gather->channels.all.items[channel], (first + round_up) / channels,
                              (end + round_up) / channels, .into = into};
    if (request.next < request.end)
        request.into += (request.next * channels + (int64_t)channel - first) * gather->size;
    return request;
}

static bool read_by_sample(void *state, int64_t position, size_t bytes, void *into,
                           struct lw_error *error)
{
    struct gather *gather = state;
    int64_t first = position / gather->size;
    int64_t end = first + (int64_t)bytes / gather->size;
    for (size_t i = 0; i < gather->request_count; i++)
        gather->requests[i] = share_of(gather, i, first, end, into);
    return satisfy(gather, error);
}

// Long runs go straight from the file to their place, at the price of one walk for each channel.
static bool has_long_runs(const struct lw_tdms *tdms, const struct lw_tdms_channels *channels)
{
    int64_t least = MAX(LONG_RUN, tdms->header_bytes / tdms->segments);
    LW_EACH (channel, channels->all) {
        const struct lw_tdms_object *object = channel->object;
        if (object->is_interleaved ||
            object->length * object->type->size / MAX(object->chunks, 1) < least)
            return false;
    }
    return true;
}

void lw_tdms_gather(struct lw_arena *arena, struct lw_tdms *tdms,
                    const struct lw_tdms_channels *channels, struct lw_reader *reader)
{
    bool by_channel = has_long_runs(tdms, channels);
    struct gather *gather = LW_NEW(arena, struct gather);
    *gather = (struct gather){.tdms = tdms,
                              .channels = *channels,
                              .dtype = reader->array.dtype,
                              .length = reader->array.shape.extent[1],
                              .size = (int64_t)lw_dtype_size(reader->array.dtype),
                              .request_count = by_channel ? 1 : channels->all.count,
                              .lock = LW_MUTEX_INIT};
    gather->step = gather->size * (int64_t)gather->request_count;
    LW_EACH (channel, channels->all)
        gather->longest_span = MAX(gather->longest_span, channel->object->span);
    gather->requests = LW_NEW_ARRAY(arena, struct request, gather->request_count);
    gather->waits = LW_NEW_ARRAY(arena, struct wait, gather->request_count);
    reader->storage = (struct lw_storage){.dtype = gather->dtype,
                                          .order = by_channel ? LW_ROW_MAJOR : LW_INTERLEAVED};
    reader->read = by_channel ? read_by_channel : read_by_sample;
    reader->state = gather;
    reader->concurrent = by_channel;
}
