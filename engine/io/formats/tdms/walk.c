#include "io/formats/tdms/structure.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    TAG_BYTES = sizeof LW_TDMS_TAG - 1,
    FLAGS_AT = 4,
    VERSION_AT = 8,
    LENGTHS_AT = 12,
    OLDEST_VERSION = 4711,
};

#define NOT_STATED INT64_C(-1) // the length of a segment whose writer never filled it in

bool lw_tdms_is_swapped(uint32_t flags)
{
    return ((flags & LW_TDMS_BIG_ENDIAN) != 0) != LW_HOST_IS_BIG_ENDIAN;
}

bool lw_tdms_damaged(const struct lw_tdms_walk *walk, int64_t position, struct lw_error *error,
                     const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return lw_fail(error, LW_CODE_FILE_IO, "%s is damaged at byte %" PRId64 ": %s",
                   walk->cache.file->name, position, cause);
}

static uint32_t flags_of(const char *lead_in)
{
    uint32_t flags;
    memcpy(&flags, lead_in + FLAGS_AT, sizeof flags);
    return le32toh(flags);
}

static uint32_t version_of(const char *lead_in)
{
    uint32_t version;
    memcpy(&version, lead_in + VERSION_AT, sizeof version);
    return lw_tdms_is_swapped(flags_of(lead_in)) ? bswap_32(version) : version;
}

static bool is_known(uint32_t version)
{
    return version >= OLDEST_VERSION && version <= LW_TDMS_VERSION;
}

// A file system that loses power may leave zeros where the last writes were to go.
static bool only_zeros_follow(struct lw_tdms_cache *cache, int64_t position)
{
    struct lw_error ignored; // the caller has a failure to report
    for (int64_t count; (count = MIN(cache->file->size - position, LW_TDMS_CACHE_BYTES)) > 0;) {
        const char *bytes = lw_tdms_look(cache, position, count, &ignored);
        if (!bytes || bytes[0] || memcmp(bytes, bytes + 1, (size_t)count - 1) != 0)
            return false;
        position += count;
    }
    return true;
}

static bool cut_in_header(struct lw_tdms_walk *walk)
{
    struct lw_tdms_segment *segment = &walk->place.segment;
    segment->data = segment->end = walk->cache.file->size;
    segment->flags = 0;
    segment->is_cut = true;
    return true;
}

static bool lacks_tag(struct lw_tdms_walk *walk, const char *bytes, int64_t count,
                      struct lw_error *error)
{
    int64_t start = walk->place.segment.start;
    if (start > 0)
        return only_zeros_follow(&walk->cache, start)
                   ? cut_in_header(walk)
                   : lw_tdms_damaged(walk, start, error, "no segment starts there");
    return lw_fail(error, LW_CODE_FILE_IO, "%s is %s", walk->cache.file->name,
                   count >= TAG_BYTES && memcmp(bytes, LW_TDMS_INDEX_TAG, TAG_BYTES) == 0
                       ? "a TDMS index, which has no data; read the .tdms file beside it"
                       : "no TDMS file: it does not have 'TDSm' at byte 0");
}

// Sets `stated` to the bytes of data that the lead-in claims.
static bool read_lengths(struct lw_tdms_walk *walk, const char *lead_in, int64_t *stated,
                         struct lw_error *error)
{
    struct lw_tdms_segment *segment = &walk->place.segment;
    uint64_t lengths[2];
    memcpy(lengths, lead_in + LENGTHS_AT, sizeof lengths);
    bool swapped = lw_tdms_is_swapped(segment->flags);
    uint64_t rest = swapped ? bswap_64(lengths[0]) : lengths[0];
    uint64_t metadata = swapped ? bswap_64(lengths[1]) : lengths[1];
    int64_t body = segment->start + LW_TDMS_LEAD_IN;
    uint64_t room = (uint64_t)(walk->cache.file->size - body);
    if (metadata > rest || (rest > INT64_MAX && rest != UINT64_MAX))
        return lw_tdms_damaged(walk, segment->start + LENGTHS_AT, error,
                               "a segment claims %" PRIu64 " bytes, %" PRIu64 " of them metadata",
                               rest, metadata);
    if (metadata > room)
        return cut_in_header(walk);
    segment->data = body + (int64_t)metadata;
    segment->end = body + (int64_t)MIN(rest, room);
    segment->is_cut = rest > room;
    *stated = rest == UINT64_MAX ? NOT_STATED : (int64_t)(rest - metadata);
    return true;
}

static bool read_lead_in(struct lw_tdms_walk *walk, int64_t *stated, struct lw_error *error)
{
    struct lw_tdms_segment *segment = &walk->place.segment;
    int64_t count = MIN(walk->cache.file->size - segment->start, LW_TDMS_LEAD_IN);
    const char *bytes = lw_tdms_look(&walk->cache, segment->start, count, error);
    if (!bytes)
        return false;
    if (memcmp(bytes, LW_TDMS_TAG, (size_t)MIN(count, TAG_BYTES)) != 0)
        return lacks_tag(walk, bytes, count, error);
    if (count < LW_TDMS_LEAD_IN)
        return cut_in_header(walk);

    segment->flags = flags_of(bytes);
    uint32_t version = version_of(bytes);
    if (!is_known(version))
        return lw_tdms_damaged(walk, segment->start + VERSION_AT, error,
                               "the version is %" PRIu32 ", where 4712 or 4713 belongs", version);
    return read_lengths(walk, bytes, stated, error);
}

// A chunk is blocks of rows: one for each channel, one that all share, or one for each buffer.
struct blocks {
    size_t channels, of_daqmx;
    int64_t rows[LW_TDMS_MOST_BUFFERS], width[LW_TDMS_MOST_BUFFERS];
    int64_t start[LW_TDMS_MOST_BUFFERS];
    size_t count;      // of the blocks that channels share
    bool is_one_table; // all the data is rows of one width, so it can end after any row
};

static bool has_bytes(const struct lw_tdms_track *track)
{
    return track->has_data && track->index.bytes > 0;
}

static const char *join_block(struct blocks *blocks, struct lw_tdms_track *track)
{
    const struct lw_tdms_index *index = &track->index;
    for (; blocks->count <= index->buffer; blocks->count++)
        blocks->rows[blocks->count] = blocks->width[blocks->count] = 0;
    int64_t *rows = &blocks->rows[index->buffer];
    int64_t *width = &blocks->width[index->buffer];
    if (*rows && (*rows != index->values || (index->is_daqmx && *width != index->width)))
        return "the channels that it interleaves differ in size";
    if (index->type->size == 0)
        return "it interleaves text";
    *rows = index->values;
    track->offset = index->is_daqmx ? index->column : *width;
    *width = index->is_daqmx ? index->width : *width + index->type->size;
    return NULL;
}

// Sets the chunk's size, and each offset within a block. Returns what is wrong, or NULL.
static const char *measure_chunk(struct lw_tdms_place *place, struct blocks *blocks)
{
    int64_t *total = &place->segment.chunk_bytes;
    blocks->channels = blocks->of_daqmx = blocks->count = 0;
    LW_EACH (id, place->listed) {
        const struct lw_tdms_track *track = &place->tracks.items[*id];
        blocks->channels += has_bytes(track);
        blocks->of_daqmx += has_bytes(track) && track->index.is_daqmx;
    }
    if (blocks->of_daqmx > 0 && blocks->of_daqmx < blocks->channels)
        return "it mixes DAQmx data with other data";
    bool shared = blocks->of_daqmx > 0 ||
                  ((place->segment.flags & LW_TDMS_INTERLEAVED) && blocks->channels > 1);
    bool overflows = false;
    LW_EACH (id, place->listed) {
        struct lw_tdms_track *track = &place->tracks.items[*id];
        const char *fault = shared && has_bytes(track) ? join_block(blocks, track) : NULL;
        if (fault)
            return fault;
        if (!shared && has_bytes(track)) {
            track->offset = *total;
            overflows |= __builtin_add_overflow(*total, track->index.bytes, total);
        }
    }
    for (size_t i = 0; i < blocks->count; i++) {
        int64_t bytes;
        blocks->start[i] = *total;
        overflows |= __builtin_mul_overflow(blocks->rows[i], blocks->width[i], &bytes) ||
                     __builtin_add_overflow(*total, bytes, total);
    }
    blocks->is_one_table = shared ? blocks->count == 1 : place->segment.flags & LW_TDMS_INTERLEAVED;
    return overflows ? "the size of its channels overflows 63 bits" : NULL;
}

// A short last chunk has the same fraction of every block. False if it cannot be divided so. The
// file may be cut before that chunk or within it.
static bool place_samples(const struct lw_tdms_segment *segment, const struct blocks *blocks,
                          int64_t stated, struct lw_tdms_track *track)
{
    const struct lw_tdms_index *index = &track->index;
    int64_t start = blocks->count ? blocks->start[index->buffer] : track->offset;
    int64_t column = blocks->count ? track->offset : 0;
    int64_t short_bytes = stated == NOT_STATED ? 0 : stated % segment->chunk_bytes;
    int64_t present = segment->end - segment->data - segment->chunks * segment->chunk_bytes;
    int64_t values = index->values;
    track->stride = blocks->count ? blocks->width[index->buffer] : index->type->size;
    track->offset = start + column;
    track->samples = segment->chunks * values;
    if (track->stride == 0)
        return short_bytes == 0;
    __int128 share = (__int128)values * short_bytes;
    if (short_bytes > 0 && segment->chunks == stated / segment->chunk_bytes) {
        values = (int64_t)(share / segment->chunk_bytes);
        start = (int64_t)((__int128)start * short_bytes / segment->chunk_bytes);
    }
    track->tail_offset = start + column;
    if (present > start)
        track->samples += MIN((present - start) / track->stride, values);
    return short_bytes == 0 || blocks->is_one_table || share % segment->chunk_bytes == 0;
}

static bool place_data(struct lw_tdms_walk *walk, int64_t stated, struct lw_error *error)
{
    struct lw_tdms_place *place = &walk->place;
    struct lw_tdms_segment *segment = &place->segment;
    struct blocks blocks;
    const char *fault = measure_chunk(place, &blocks);
    if (!fault && segment->chunk_bytes == 0)
        fault = "it has data, but no channel to own it";
    if (fault)
        return lw_tdms_damaged(walk, segment->start, error, "the segment is unreadable, as %s",
                               fault);

    int64_t bytes = segment->end - segment->data;
    segment->chunks = bytes / segment->chunk_bytes;
    segment->is_uneven = bytes % segment->chunk_bytes > 0 && !segment->is_cut;
    bool fits = stated == NOT_STATED || stated >= segment->chunk_bytes || blocks.is_one_table;
    LW_EACH (id, place->listed)
        if (has_bytes(&place->tracks.items[*id]))
            fits &= place_samples(segment, &blocks, stated, &place->tracks.items[*id]);
    return fits || lw_tdms_damaged(walk, segment->start, error,
                                   "the segment claims %" PRId64
                                   " bytes of data, but its channels claim %" PRId64 " at a time",
                                   stated, segment->chunk_bytes);
}

// A wrong length makes a segment look cut, and the ones after it would be taken for its samples.
static bool check_is_last(struct lw_tdms_walk *walk, struct lw_error *error)
{
    const struct lw_tdms_segment *segment = &walk->place.segment;
    for (int64_t chunk = 0; chunk <= segment->chunks; chunk++) {
        int64_t at = segment->data + chunk * segment->chunk_bytes;
        if (segment->end - at < LW_TDMS_LEAD_IN)
            break;
        const char *bytes = lw_tdms_look(&walk->cache, at, LW_TDMS_LEAD_IN, error);
        if (!bytes)
            return false;
        if (memcmp(bytes, LW_TDMS_TAG, TAG_BYTES) == 0 && is_known(version_of(bytes)))
            return lw_tdms_damaged(walk, segment->start + LENGTHS_AT, error,
                                   "the segment claims more than the file holds, though another "
                                   "starts at byte %" PRId64,
                                   at);
    }
    return true;
}

// A logger's segments mostly have no metadata and the size of the one before.
static bool repeats(const struct lw_tdms_segment *segment, const struct lw_tdms_segment *last)
{
    return !(segment->flags & LW_TDMS_METADATA) && !segment->is_cut &&
           !((segment->flags ^ last->flags) & LW_TDMS_INTERLEAVED) &&
           segment->end - segment->data == last->end - last->data;
}

bool lw_tdms_step(struct lw_tdms_walk *walk, struct lw_error *error)
{
    struct lw_tdms_place *place = &walk->place;
    struct lw_tdms_segment *segment = &place->segment;
    const struct lw_tdms_segment last = *segment;
    *segment = (struct lw_tdms_segment){.start = last.end};
    int64_t stated = NOT_STATED;
    if (!read_lead_in(walk, &stated, error))
        return false;

    bool same = repeats(segment, &last);
    if (last.end > last.data)
        LW_EACH (id, place->listed) {
            struct lw_tdms_track *track = &place->tracks.items[*id];
            track->before += track->samples;
            track->samples = same ? track->samples : 0;
        }
    if (same) {
        segment->chunk_bytes = last.chunk_bytes;
        segment->chunks = last.chunks;
        segment->is_uneven = last.is_uneven;
        return true;
    }
    if ((segment->flags & LW_TDMS_METADATA) && !lw_tdms_read_metadata(walk, error))
        return false;
    return segment->end == segment->data ||
           (place_data(walk, stated, error) &&
            (!segment->is_cut || !walk->is_first || check_is_last(walk, error)));
}
