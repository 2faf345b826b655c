#include "io/sink.h"

#define ATTRIBUTE LW_ATTRIBUTE("progress")

enum {
    SCAN_BYTES = 64 * 1024
};

// The attribute's value. Lengths are in the units of the writer's `length`, or else in bytes.
struct mark {
    uint64_t partners;
    int64_t gained; // the iterations added before `start`
    int64_t start;
    int64_t item_length; // in lines if the writer has `item_lines`
    uint64_t fingerprint;
};

// A line end within quotes does not count.
static bool count_lines(const struct lw_file *file, int64_t start, int64_t *lines,
                        struct lw_error *error)
{
    bool quoted = false;
    *lines = 0;
    for (int64_t position = start; position < file->size; position += SCAN_BYTES) {
        char bytes[SCAN_BYTES];
        int64_t count = MIN(file->size - position, SCAN_BYTES);
        if (!lw_file_read(file, position, (size_t)count, bytes, error))
            return false;
        for (int64_t i = 0; i < count; i++) {
            quoted ^= bytes[i] == '"';
            *lines += bytes[i] == '\n' && !quoted;
        }
    }
    return true;
}

static int64_t length_of(const struct lw_writer *writer, const void *state,
                         const struct lw_file *file)
{
    return writer->length ? writer->length(state) : file->size;
}

static uint64_t fingerprint_of(const struct lw_writer *writer, const struct lw_file *file,
                               int64_t start)
{
    return writer->length ? 0 : lw_file_fingerprint(file, start);
}

bool lw_append_count_read(const struct lw_writing *writing, const void *writer_state,
                          const struct lw_file *file, struct lw_partner *partner,
                          struct lw_error *error)
{
    const struct lw_writer *writer = writing->writer;
    struct mark mark;
    int64_t length = length_of(writer, writer_state, file);
    if (lw_fd_get_attribute(file->descriptor, ATTRIBUTE, sizeof mark, &mark) != sizeof mark ||
        mark.item_length <= 0 || mark.start < 0 || mark.start > length ||
        mark.fingerprint != fingerprint_of(writer, file, mark.start))
        return true;
    length -= mark.start;
    if (writer->item_lines && !count_lines(file, mark.start, &length, error))
        return false;
    partner->left_by = mark.partners;
    partner->gained = mark.gained + howmany(length, mark.item_length);
    return true;
}

bool lw_append_count_begin(const struct lw_writing *writing, const void *writer_state,
                           const struct lw_file *file, struct lw_error *error)
{
    const struct lw_writer *writer = writing->writer;
    const struct lw_write_plan *plan = &writing->plan;
    struct lw_partner before = {0};
    if (!lw_append_count_read(writing, writer_state, file, &before, error))
        return false;
    struct mark mark = {.partners = writing->partner->set,
                        .gained = before.left_by == writing->partner->set ? before.gained : 0,
                        .start = length_of(writer, writer_state, file),
                        .item_length = writer->length ? plan->item.shape.extent[lw_plan_axis(plan)]
                                       : writer->item_lines ? writer->item_lines(plan)
                                                            : (int64_t)lw_plan_item_bytes(plan)};
    mark.fingerprint = fingerprint_of(writer, file, mark.start);
    lw_fd_set_attribute(file->descriptor, ATTRIBUTE, sizeof mark, &mark);
    return true;
}

void lw_append_count_end(struct lw_partner *partner)
{
    struct lw_partner *first = partner->first;
    if (--first->unfinished > 0)
        return;
    for (const struct lw_partner *each = first; each; each = each->next)
        lw_path_remove_attribute(each->path, ATTRIBUTE);
}
