#include "io/formats/wav/internal.h"

#include <string.h>

enum {
    CHUNK_HEADER = 8, // a tag and a size
    RIFF_SIZE_AT = 4,
    WIDE_SIZES_AT = 20, // of the file, of the data, and in frames
    WIDE_DATA_SIZE_AT = WIDE_SIZES_AT + 8,
    FIRST_CHUNK_AT = 12,
    DS64_BYTES = 28, // RF64's sizes, and an empty table
    PCM_TAG = 1,
    FLOAT_TAG = 3,
    FLOW_AT = 8, // within the format chunk: bytes per second, then bytes per frame
};

struct chunk {
    char tag[4];
    uint32_t size;
};

// False at the end of the file, or if the tag is not text.
static bool read_chunk(const struct lw_file *file, int64_t position, bool big_endian,
                       struct chunk *chunk)
{
    struct lw_error none_there;
    if (!lw_file_read(file, position, sizeof *chunk, chunk, &none_there))
        return false;
    chunk->size = big_endian ? be32toh(chunk->size) : le32toh(chunk->size);
    for (size_t i = 0; i < sizeof chunk->tag; i++)
        if (chunk->tag[i] < ' ' || chunk->tag[i] > '~')
            return false;
    return true;
}

static bool has_tag(const struct chunk *chunk, const char *tag)
{
    return memcmp(chunk->tag, tag, strlen(tag)) == 0;
}

// A chunk that fits in the file, or the ID3 tag that a music player adds.
static bool is_metadata(const struct lw_file *file, int64_t position, bool big_endian)
{
    struct chunk chunk = {0};
    return (read_chunk(file, position, big_endian, &chunk) &&
            chunk.size <= file->size - position - CHUNK_HEADER) ||
           has_tag(&chunk, "ID3") || has_tag(&chunk, "TAG");
}

// Where the contents of the chunk with this tag start, or 0.
static int64_t find_chunk(const struct lw_file *file, bool big_endian, const char *tag,
                          struct chunk *chunk)
{
    for (int64_t at = FIRST_CHUNK_AT; read_chunk(file, at, big_endian, chunk);
         at += CHUNK_HEADER + (int64_t)chunk->size + chunk->size % 2)
        if (has_tag(chunk, tag))
            return at + CHUNK_HEADER;
    return 0;
}

// Some programs leave out the byte that pads an odd chunk, so both places are tried.
static int64_t surplus_after(const struct lw_file *file, int64_t start, uint64_t counted,
                             bool big_endian)
{
    if (counted >= (uint64_t)(file->size - start))
        return 0;
    int64_t end = start + (int64_t)counted;
    int64_t padded = end + (int64_t)(counted % 2);
    return is_metadata(file, end, big_endian) || is_metadata(file, padded, big_endian)
               ? 0
               : file->size - padded;
}

struct lw_riff_surplus lw_riff_find_surplus(const struct lw_file *file)
{
    struct lw_riff_surplus surplus = {0};
    struct chunk form;
    struct chunk data;
    if (!read_chunk(file, 0, false, &form))
        return surplus;
    bool wide = has_tag(&form, "RF64");
    bool big_endian = has_tag(&form, "RIFX");
    int64_t start = find_chunk(file, big_endian, "data", &data);
    uint64_t wide_size = 0;
    struct lw_error left_to_libsndfile;
    if (!start || (wide && !lw_file_read(file, WIDE_DATA_SIZE_AT, sizeof wide_size, &wide_size,
                                         &left_to_libsndfile)))
        return surplus;

    uint64_t counted = wide ? le64toh(wide_size) : data.size;
    if (!wide && counted == UINT32_MAX) // which stands for all the rest of the file
        return surplus;
    surplus.bytes = surplus_after(file, start, counted, big_endian);
    if (counted == 0 && surplus.bytes > 0) {
        uint64_t size = wide ? htole64((uint64_t)surplus.bytes) : UINT64_MAX;
        surplus.patch_bytes = wide ? sizeof wide_size : sizeof data.size;
        surplus.patch_at = wide ? WIDE_DATA_SIZE_AT : start - surplus.patch_bytes;
        memcpy(surplus.patch, &size, sizeof size);
    }
    return surplus;
}

struct lw_riff_frames lw_riff_find_frames(const struct lw_file *file)
{
    struct chunk chunk;
    bool big_endian = read_chunk(file, 0, false, &chunk) && has_tag(&chunk, "RIFX");
    int64_t format_at = find_chunk(file, big_endian, "fmt ", &chunk);
    struct __attribute__((packed)) {
        uint32_t second;
        uint16_t frame;
    } bytes;
    struct lw_error left_to_libsndfile;
    if (!format_at ||
        !lw_file_read(file, format_at + FLOW_AT, sizeof bytes, &bytes, &left_to_libsndfile))
        return (struct lw_riff_frames){0};
    return (struct lw_riff_frames){find_chunk(file, big_endian, "data", &chunk),
                                   big_endian ? be16toh(bytes.frame) : le16toh(bytes.frame),
                                   big_endian ? be32toh(bytes.second) : le32toh(bytes.second)};
}

struct lw_riff_fault lw_riff_find_fault(const struct lw_file *file)
{
    struct chunk chunk;
    if (!read_chunk(file, 0, false, &chunk) || !(has_tag(&chunk, "RIF") || has_tag(&chunk, "RF64")))
        return (struct lw_riff_fault){0, "it does not start with 'RIFF'"};
    bool big_endian = has_tag(&chunk, "RIFX");
    int64_t format_at = 0;
    int64_t at = FIRST_CHUNK_AT;
    for (; read_chunk(file, at, big_endian, &chunk);
         at += CHUNK_HEADER + (int64_t)chunk.size + chunk.size % 2) {
        if (has_tag(&chunk, "data"))
            return format_at ? (struct lw_riff_fault){format_at, "its format cannot be used"}
                             : (struct lw_riff_fault){at, "its samples have no format before them"};
        if (chunk.size > file->size - at - CHUNK_HEADER)
            return (struct lw_riff_fault){at, "a chunk claims more than the file holds"};
        format_at = has_tag(&chunk, "fmt ") ? at : format_at;
    }
    return (struct lw_riff_fault){MIN(at, file->size), "its chunks end before any samples"};
}

static bool is_wide(const struct lw_riff *riff)
{
    return memcmp(riff->head, "RF64", 4) == 0 &&
           memcmp(riff->head + FIRST_CHUNK_AT, "ds64", 4) == 0;
}

// Where the contents of a chunk of just this size start in the head, or 0.
static int64_t find_in_head(const struct lw_riff *riff, const char *tag, uint32_t size)
{
    struct chunk chunk;
    int64_t at = find_chunk(riff->file, false, tag, &chunk);
    return at && chunk.size == size && at + size <= riff->head_bytes ? at : 0;
}

bool lw_riff_resume(struct lw_riff *riff, struct lw_file *file, int64_t data_start, int64_t frames,
                    int64_t frame_bytes, struct lw_error *error)
{
    *riff = (struct lw_riff){.file = file,
                             .data_start = data_start,
                             .data_end = data_start + frames * frame_bytes,
                             .frame_bytes = frame_bytes,
                             .head_bytes = MIN(data_start, LW_RIFF_HEAD_BYTES)};
    if (!lw_file_read(file, 0, (size_t)riff->head_bytes, riff->head, error))
        return false;
    if (!is_wide(riff) && memcmp(riff->head, "RIFF", 4) != 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "cannot append to %s, which is neither little-endian WAV nor RF64",
                       file->name);
    riff->fact_at = find_in_head(riff, "fact", sizeof(uint32_t));
    riff->junk_at = find_in_head(riff, "JUNK", DS64_BYTES);

    // Bytes that the header does not count are an item that a killed run did not finish.
    uint64_t counted = 0;
    memcpy(&counted, riff->head + (is_wide(riff) ? WIDE_SIZES_AT : RIFF_SIZE_AT),
           is_wide(riff) ? sizeof(uint64_t) : sizeof(uint32_t));
    int64_t end =
        (int64_t)MIN(le64toh(counted), (uint64_t)file->size - CHUNK_HEADER) + CHUNK_HEADER;
    lw_file_disown(file, riff->data_end + riff->data_end % 2);
    return end - riff->data_end < CHUNK_HEADER ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "cannot append to %s without losing what it holds after its samples",
                   file->name);
}

// These two return the end of what they wrote.
static unsigned char *put(unsigned char *into, size_t size, int64_t number)
{
    uint64_t little = htole64((uint64_t)number);
    return mempcpy(into, &little, size);
}

static unsigned char *put_chunk(unsigned char *into, const char *tag, int64_t size)
{
    return put(mempcpy(into, tag, 4), sizeof(uint32_t), size);
}

// Only an integer format may leave out the size of its extension, and the count of frames.
bool lw_riff_create(struct lw_riff *riff, struct lw_file *file, struct lw_riff_format format,
                    bool may_widen, struct lw_error *error)
{
    int64_t frame_bytes = (int64_t)format.channels * format.sample_bytes;
    *riff = (struct lw_riff){.file = file, .frame_bytes = frame_bytes, .head = "RIFF\0\0\0\0WAVE"};
    unsigned char *head = riff->head;
    unsigned char *next = put_chunk(head + FIRST_CHUNK_AT, "fmt ", format.is_float ? 18 : 16);
    next = put(put(next, 2, format.is_float ? FLOAT_TAG : PCM_TAG), 2, format.channels);
    next = put(put(next, 4, format.rate), 4, MIN(format.rate * frame_bytes, UINT32_MAX));
    next = put(put(next, 2, frame_bytes), 2, (int64_t)CHAR_BIT * format.sample_bytes);
    if (format.is_float) {
        riff->fact_at = put_chunk(put(next, 2, 0), "fact", sizeof(uint32_t)) - head;
        next = head + riff->fact_at + sizeof(uint32_t);
    }
    if (may_widen) {
        riff->junk_at = put_chunk(next, "JUNK", DS64_BYTES) - head;
        next = head + riff->junk_at + DS64_BYTES;
    }
    riff->head_bytes = riff->data_start = riff->data_end = put_chunk(next, "data", 0) - head;
    put_chunk(head, "RIFF", riff->head_bytes - CHUNK_HEADER);
    return lw_file_write(file, 0, (size_t)riff->head_bytes, head, error);
}

// RF64's sizes must come first, so the chunks before the JUNK chunk move up.
static void widen(struct lw_riff *riff)
{
    unsigned char *first = riff->head + FIRST_CHUNK_AT;
    memmove(first + CHUNK_HEADER + DS64_BYTES, first,
            (size_t)(riff->junk_at - CHUNK_HEADER - FIRST_CHUNK_AT));
    memset(put_chunk(first, "ds64", DS64_BYTES), 0, DS64_BYTES);
    put_chunk(riff->head, "RF64", UINT32_MAX);
    if (riff->fact_at && riff->fact_at < riff->junk_at)
        riff->fact_at += CHUNK_HEADER + DS64_BYTES;
}

static bool update_sizes(struct lw_riff *riff, struct lw_error *error)
{
    int64_t data_bytes = riff->data_end - riff->data_start;
    int64_t file_bytes = riff->file->size - CHUNK_HEADER;
    int64_t frames = data_bytes / riff->frame_bytes;
    if (!is_wide(riff) && file_bytes >= UINT32_MAX)
        widen(riff);
    if (is_wide(riff))
        put(put(put(riff->head + WIDE_SIZES_AT, 8, file_bytes), 8, data_bytes), 8, frames);
    else
        put(riff->head + RIFF_SIZE_AT, 4, file_bytes);
    if (riff->fact_at)
        put(riff->head + riff->fact_at, 4, MIN(frames, UINT32_MAX));

    // In another program's long header, the size of the data lies beyond `head`.
    unsigned char size[sizeof(uint32_t)];
    int64_t size_at = riff->data_start - (int64_t)sizeof size;
    put(size, sizeof size, is_wide(riff) ? UINT32_MAX : data_bytes);
    if (size_at < riff->head_bytes)
        memcpy(riff->head + size_at, size, (size_t)(riff->head_bytes - size_at));
    return (riff->data_start == riff->head_bytes ||
            lw_file_write(riff->file, size_at, sizeof size, size, error)) &&
           lw_file_write(riff->file, 0, (size_t)riff->head_bytes, riff->head, error);
}

bool lw_riff_append(struct lw_riff *riff, int64_t count, size_t item_bytes, const void *from,
                    int64_t *kept, struct lw_error *error)
{
    struct lw_file *file = riff->file;
    *kept = 0;
    if (!is_wide(riff) && !riff->junk_at &&
        riff->data_end + count * (int64_t)item_bytes >= UINT32_MAX)
        return lw_fail(error, LW_CODE_DISK_FULL,
                       "%s is plain WAV with no room for RF64's header, and cannot grow past 4 GiB",
                       file->name);
    int64_t counted = riff->data_end;
    lw_file_truncate(file, counted);
    bool added = lw_file_append(file, count, item_bytes, from, kept, error);
    riff->data_end = file->size;
    if (added && file->size % 2) // chunks end on even bytes
        added = lw_file_write(file, file->size, 1, "", error);
    if (update_sizes(riff, error))
        return added;
    struct lw_error ignored; // the first failure is the one to report
    *kept = 0;
    riff->data_end = counted;
    lw_file_disown(file, counted);
    update_sizes(riff, &ignored);
    lw_file_trim(file, &ignored);
    return false;
}
