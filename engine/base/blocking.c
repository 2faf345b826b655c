#include "base/blocking.h"

static size_t count_passages(const struct lw_blocking *blocks)
{
    return MAX(blocks->passage_count, 1);
}

static struct lw_passage passage_at(const struct lw_blocking *blocks, size_t index, int64_t length)
{
    return blocks->passages ? blocks->passages[index] : (struct lw_passage){.end = length};
}

static int64_t count_whole_blocks(const struct lw_blocking *blocks, struct lw_passage passage)
{
    int64_t spare = passage.end - passage.begin + blocks->lead - blocks->size;
    return spare < 0 ? 0 : spare / blocks->hop + 1;
}

// How many samples of the passage come after its first `used` blocks.
static int64_t count_remaining(const struct lw_blocking *blocks, struct lw_passage passage,
                               int64_t used)
{
    int64_t covered = used > 0 ? MAX((used - 1) * blocks->hop - blocks->lead + blocks->size, 0) : 0;
    return MAX(passage.end - passage.begin - covered, 0);
}

static int64_t count_blocks(const struct lw_blocking *blocks, struct lw_passage passage)
{
    int64_t whole = count_whole_blocks(blocks, passage);
    return whole +
           ((blocks->pads || blocks->gives_short) && count_remaining(blocks, passage, whole) > 0);
}

// The size of the passage's short block, or 0.
static int64_t short_block_size(const struct lw_blocking *blocks, struct lw_passage passage)
{
    int64_t whole = count_whole_blocks(blocks, passage);
    return count_remaining(blocks, passage, whole) > 0
               ? passage.end - passage.begin + blocks->lead - whole * blocks->hop
               : 0;
}

void lw_blocking_number(struct lw_blocking *blocks)
{
    for (size_t i = 1; i < blocks->passage_count; i++)
        blocks->passages[i].first_iteration =
            blocks->passages[i - 1].first_iteration + count_blocks(blocks, blocks->passages[i - 1]);
}

int64_t lw_blocking_total(const struct lw_blocking *blocks)
{
    struct lw_passage last = passage_at(blocks, count_passages(blocks) - 1, blocks->length);
    return last.first_iteration + count_blocks(blocks, last);
}

int64_t lw_blocking_whole(const struct lw_blocking *blocks, int64_t length)
{
    return count_whole_blocks(blocks, (struct lw_passage){.end = length});
}

struct lw_block_span lw_blocking_at(const struct lw_blocking *blocks, int64_t iteration)
{
    size_t index = 0;
    for (size_t high = blocks->passage_count; high > index + 1;) {
        size_t middle = index + (high - index) / 2;
        *(blocks->passages[middle].first_iteration <= iteration ? &index : &high) = middle;
    }
    struct lw_passage passage = passage_at(blocks, index, blocks->length);
    int64_t first =
        passage.begin + (iteration - passage.first_iteration) * blocks->hop - blocks->lead;
    bool is_short = blocks->gives_short && first + blocks->size > passage.end;
    return (struct lw_block_span){first, is_short ? MAX(passage.end - first, 0) : blocks->size,
                                  passage.end, index};
}

int64_t lw_blocking_longest_short(const struct lw_blocking *blocks)
{
    if (blocks->length == INT64_MAX)
        return blocks->size - 1;
    int64_t longest = 0;
    for (size_t i = 0; i < count_passages(blocks); i++)
        longest = MAX(longest, short_block_size(blocks, passage_at(blocks, i, blocks->length)));
    return longest;
}

int64_t lw_blocking_unread(const struct lw_blocking *blocks, int64_t length, int64_t used)
{
    int64_t unread = 0;
    for (size_t i = 0; i < count_passages(blocks); i++) {
        struct lw_passage passage = passage_at(blocks, i, length);
        unread += count_remaining(
            blocks, passage, MIN(used - passage.first_iteration, count_blocks(blocks, passage)));
    }
    return unread;
}

int64_t lw_blocking_left_out(const struct lw_blocking *blocks, int64_t used,
                             const struct lw_block_need *need)
{
    int64_t lost = 0;
    for (size_t i = 0; i < count_passages(blocks) && blocks->length < INT64_MAX; i++) {
        struct lw_passage passage = passage_at(blocks, i, blocks->length);
        int64_t whole = count_whole_blocks(blocks, passage);
        int64_t count = short_block_size(blocks, passage);
        if (count > 0 && passage.first_iteration + whole < used)
            lost += MIN(count < need->least ? count : (count - need->least) % need->grain,
                        count_remaining(blocks, passage, whole));
    }
    return lost;
}
