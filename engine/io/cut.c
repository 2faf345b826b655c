#include "io/source.h"

#include <string.h>

enum {
    PIECE_BYTES = 256 * 1024,
    POOLED_BYTES = 4 * PIECE_BYTES, // below this, waking the workers costs more than they save
};

int64_t lw_cut_begin(const struct lw_cut *cut, int64_t item)
{
    return MAX(item * cut->hop - cut->lead, 0);
}

int64_t lw_cut_end(const struct lw_cut *cut, int64_t item)
{
    return MAX(item * cut->hop - cut->lead + cut->size, 0);
}

static int64_t stored_length(const struct lw_cut *cut)
{
    return cut->before + cut->length + cut->after;
}

// A run is one row of one item. Runs are taken in the order of the file, row by row, and their
// bytes are dealt out in equal pieces, however long or short a run is.
struct transfer {
    struct lw_cut cut; // whose item 0 is the first of the range
    const struct lw_reader *reader;
    int64_t count, run_bytes, total_bytes;
    char *into;
    atomic_bool failed;
    struct lw_error *error;
};

// The byte up to which the reads after one in `row` lie close enough together to read ahead.
static int64_t end_of_neighbours(const struct transfer *transfer, int64_t row, int64_t last_row)
{
    const struct lw_cut *cut = &transfer->cut;
    int64_t end = MIN(lw_cut_end(cut, transfer->count - 1), cut->length);
    int64_t gap_bytes = (stored_length(cut) - end + lw_cut_begin(cut, 0)) * cut->record_bytes;
    return ((gap_bytes < LW_SHORT_READ ? last_row : row) * stored_length(cut) + cut->before + end) *
           cut->record_bytes;
}

// Fills `part` of a run: the zeros before the array, what the file has, and the zeros after it.
static bool copy_part(const struct transfer *transfer, struct lw_read_ahead *ahead, int64_t run,
                      struct lw_byte_range part, int64_t last_row, struct lw_error *error)
{
    const struct lw_cut *cut = &transfer->cut;
    int64_t row = run / transfer->count;
    int64_t item = run % transfer->count;
    int64_t row_bytes = cut->length * cut->record_bytes;
    int64_t start = MAX(item * cut->hop - cut->lead, -cut->size) * cut->record_bytes;
    int64_t begin = MIN(MAX(-start, part.begin), part.end);
    int64_t end = MIN(MAX(row_bytes - start, begin), part.end);

    char *into = transfer->into + (item * cut->rows + row) * transfer->run_bytes;
    memset(into + part.begin, 0, (size_t)(begin - part.begin));
    memset(into + end, 0, (size_t)(part.end - end));
    if (begin == end)
        return true;
    start += (row * stored_length(cut) + cut->before) * cut->record_bytes;
    struct lw_byte_range wanted = {start + begin, start + end};
    struct lw_byte_range useful = {wanted.begin, end_of_neighbours(transfer, row, last_row)};
    return lw_read_ahead_copy(ahead, wanted, useful, into + begin, error);
}

static void copy_piece(void *context, size_t piece)
{
    struct transfer *transfer = context;
    int64_t run_bytes = transfer->run_bytes;
    int64_t begin = (int64_t)piece * PIECE_BYTES;
    int64_t end = MIN(begin + PIECE_BYTES, transfer->total_bytes);
    int64_t last_row = (end - 1) / run_bytes / transfer->count;

    struct lw_error error;
    struct lw_read_ahead ahead;
    lw_read_ahead_start(&ahead, transfer->reader);
    for (int64_t run = begin / run_bytes; run * run_bytes < end && !transfer->failed; run++) {
        struct lw_byte_range part = {MAX(begin - run * run_bytes, 0),
                                     MIN(end - run * run_bytes, run_bytes)};
        if (!copy_part(transfer, &ahead, run, part, last_row, &error) &&
            !atomic_exchange(&transfer->failed, true))
            *transfer->error = error;
    }
}

bool lw_cut_read(const struct lw_cut *cut, const struct lw_reader *reader, struct lw_pool *pool,
                 int64_t first, int64_t count, void *into, struct lw_error *error)
{
    struct transfer transfer = {
        .cut = *cut, .reader = reader, .count = count, .into = into, .error = error};
    transfer.cut.lead -= first * cut->hop;
    if (cut->rows == 1 && cut->hop == cut->size) { // the items adjoin, and are read as one
        transfer.cut.size *= count;
        transfer.count = 1;
    }
    transfer.run_bytes = transfer.cut.size * cut->record_bytes;
    transfer.total_bytes = transfer.count * cut->rows * transfer.run_bytes;

    bool pooled = reader->concurrent && transfer.total_bytes >= POOLED_BYTES;
    size_t pieces = (size_t)((transfer.total_bytes + PIECE_BYTES - 1) / PIECE_BYTES);
    lw_pool_for(pooled ? pool : NULL, pieces, copy_piece, &transfer);
    return !transfer.failed;
}
