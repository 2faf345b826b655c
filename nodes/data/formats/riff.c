#include "nodes/data/formats/riff.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

enum {
    CHUNK_HEADER = 8, // a tag and a size
    RIFF_SIZE_AT = 4,
    WIDE_SIZES_AT = 20, // of the file, of the data, and in frames
};

bool lw_riff_resume(struct lw_riff *riff, struct lw_file *file, int64_t data_start, int64_t frames,
                    int64_t frame_bytes, struct lw_error *error)
{
    struct __attribute__((packed)) {
        char tag[4];
        uint32_t size;
        char form[4], first_tag[4];
        uint32_t first_size;
        uint64_t wide_size;
    } start;
    if (!lw_file_read(file, 0, sizeof start, &start, error))
        return false;
    *riff = (struct lw_riff){
        .file = file,
        .wide = memcmp(start.tag, "RF64", 4) == 0 && memcmp(start.first_tag, "ds64", 4) == 0,
        .data_start = data_start,
        .data_end = data_start + frames * frame_bytes,
        .frame_bytes = frame_bytes,
    };
    if (!riff->wide && memcmp(start.tag, "RIFF", 4) != 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "cannot append to %s, which is neither little-endian WAV nor RF64",
                       file->name);

    // Bytes that the header does not count are an item that a killed run did not finish.
    uint64_t counted = riff->wide ? le64toh(start.wide_size) : le32toh(start.size);
    int64_t end = (int64_t)MIN(counted, (uint64_t)file->size - CHUNK_HEADER) + CHUNK_HEADER;
    return end - riff->data_end < CHUNK_HEADER ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "cannot append to %s without losing what it holds after its samples",
                   file->name);
}

static bool update_sizes(const struct lw_riff *riff, struct lw_error *error)
{
    uint64_t data_bytes = (uint64_t)(riff->data_end - riff->data_start);
    uint64_t file_bytes = (uint64_t)riff->file->size - CHUNK_HEADER;
    if (riff->wide) {
        uint64_t sizes[] = {htole64(file_bytes), htole64(data_bytes),
                            htole64(data_bytes / (uint64_t)riff->frame_bytes)};
        return lw_file_write(riff->file, WIDE_SIZES_AT, sizeof sizes, sizes, error);
    }
    uint32_t data_size = htole32((uint32_t)data_bytes);
    uint32_t file_size = htole32((uint32_t)file_bytes);
    return lw_file_write(riff->file, riff->data_start - (int64_t)sizeof data_size, sizeof data_size,
                         &data_size, error) &&
           lw_file_write(riff->file, RIFF_SIZE_AT, sizeof file_size, &file_size, error);
}

bool lw_riff_append(struct lw_riff *riff, int64_t count, size_t item_bytes, const void *from,
                    struct lw_error *error)
{
    struct lw_file *file = riff->file;
    if (!riff->wide && riff->data_end + count * (int64_t)item_bytes >= UINT32_MAX)
        return lw_fail(error, LW_CODE_DISK_FULL, "%s is plain WAV, which cannot grow past 4 GiB",
                       file->name);
    if (file->size > riff->data_end)
        lw_file_truncate(file, riff->data_end);
    int64_t kept;
    bool added = lw_file_append(file, count, item_bytes, from, &kept, error);
    riff->data_end = file->size;
    if (added && file->size % 2) // chunks end on even bytes
        added = lw_file_write(file, file->size, 1, "", error);
    return update_sizes(riff, error) && added;
}
