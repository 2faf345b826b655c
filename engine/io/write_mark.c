#include "io/file.h"

#include "base/containers.h"

#define ATTRIBUTE LW_ATTRIBUTE("writing")

enum {
    FINGERPRINT_BYTES = 64
};

struct mark {
    struct lw_marked_write range;
    uint64_t fingerprint; // at the start of the write
};

// The last byte is left out, since it may be a WAV file's padding.
uint64_t lw_file_fingerprint(const struct lw_file *file, int64_t position)
{
    char bytes[FINGERPRINT_BYTES];
    int64_t count = MIN(position - 1, FINGERPRINT_BYTES);
    struct lw_error ignored;
    return count > 0 && lw_file_read(file, position - 1 - count, (size_t)count, bytes, &ignored)
               ? lw_hash(bytes, (size_t)count)
               : 0;
}

// A single item within one page cannot be torn, so the old mark may stay unless it covers it.
void lw_write_mark_set(struct lw_file *file, struct lw_marked_write range)
{
    bool is_atomic = range.end - range.start == range.item_bytes &&
                     range.start / LW_TEAR_BYTES == (range.end - 1) / LW_TEAR_BYTES;
    if (!file->marks_writes ||
        (is_atomic && file->marked_end > 0 && file->marked_end <= range.start))
        return;
    struct mark mark = {range, lw_file_fingerprint(file, range.start)};
    lw_fd_set_attribute(file->descriptor, ATTRIBUTE, sizeof mark, &mark);
    file->marked_end = range.end;
}

void lw_write_mark_clear(const struct lw_file *file)
{
    lw_fd_remove_attribute(file->descriptor, ATTRIBUTE);
}

bool lw_write_mark_exists(const struct lw_file *file)
{
    return lw_fd_get_attribute(file->descriptor, ATTRIBUTE, 0, NULL) > 0;
}

void lw_write_mark_recover(struct lw_file *file)
{
    struct mark mark;
    const struct lw_marked_write *range = &mark.range;
    if (lw_fd_get_attribute(file->descriptor, ATTRIBUTE, sizeof mark, &mark) != sizeof mark ||
        range->item_bytes <= 0 || range->start < 0)
        return;
    file->marked_end = range->end;
    // A pad byte may follow the write.
    file->was_interrupted = range->start < file->size && file->size - 1 <= range->end &&
                            lw_file_fingerprint(file, range->start) == mark.fingerprint;
    if (file->was_interrupted && file->size < range->end && file->size % LW_TEAR_BYTES == 0)
        lw_file_disown(file, file->size - (file->size - range->start) % range->item_bytes);
}
