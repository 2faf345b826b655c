#include <sys/param.h>
#include <unistd.h>

#include "fixture.h"
#include "io/source.h"
#include "support/random.h"

// An array in memory whose every element is its own position, counted from 1.
struct counting {
    int64_t count;
    atomic_int reads;
};

static bool read_counting(void *state, int64_t position, size_t bytes, void *into,
                          struct lw_error *failure)
{
    struct counting *counting = state;
    counting->reads++;
    if (position < 0 || position % 4 || bytes % 4 ||
        position + (int64_t)bytes > counting->count * 4)
        return lw_fail(failure, LW_CODE_FILE_IO, "a read is misaligned or out of range");
    for (size_t i = 0; i < bytes / 4; i++)
        ((int32_t *)into)[i] = (int32_t)(position / 4 + (int64_t)i + 1);
    return true;
}

static struct lw_reader *counting_reader(struct lw_shape shape)
{
    struct counting *counting = LW_NEW(test_arena, struct counting);
    counting->count = lw_shape_count(&shape);
    struct lw_reader reader = {.name = "memory",
                               .array = {.dtype = LW_I32, .shape = shape},
                               .storage.dtype = LW_I32,
                               .read = read_counting,
                               .state = counting,
                               .concurrent = true};
    return lw_arena_copy(test_arena, &reader, sizeof reader);
}

// A row-major array of three axes, and what is asked of it.
struct trial {
    struct lw_shape shape;
    struct lw_block_keys blocking;
    int64_t channels[4];
    size_t channel_count; // 0 for all

    struct lw_shape picked, item;
    int64_t item_count;
};

static void count_items(struct trial *trial)
{
    const struct lw_block_keys *blocking = &trial->blocking;
    int64_t length = trial->picked.extent[blocking->axis];
    int64_t covered = 0;
    for (int64_t end = blocking->size - blocking->lead; end <= length;
         end += blocking->size - blocking->overlap) {
        covered = MAX(end, 0);
        trial->item_count++;
    }
    trial->item_count += blocking->tail == LW_TAIL_PAD && covered < length;
}

static struct trial random_trial(uint64_t *seed)
{
    struct trial trial = {.shape.rank = 3};
    for (int axis = 0; axis < 3; axis++)
        trial.shape.extent[axis] = 1 + random_below(seed, 5);
    trial.shape.extent[random_below(seed, 3)] *=
        1 + random_below(seed, 1 << random_below(seed, 15));
    trial.channel_count = random_below(seed, 2) ? 0 : 1 + (size_t)random_below(seed, 4);
    for (size_t i = 0; i < trial.channel_count; i++)
        trial.channels[i] = random_below(seed, trial.shape.extent[1]);
    trial.picked = trial.shape;
    if (trial.channel_count)
        trial.picked.extent[1] = (int64_t)trial.channel_count;

    struct lw_block_keys *blocking = &trial.blocking;
    blocking->axis = (int)random_below(seed, 3);
    int64_t length = trial.picked.extent[blocking->axis];
    blocking->size = 1 + random_below(seed, 2 + (length >> random_below(seed, 10)));
    blocking->overlap = random_below(seed, 2) * random_below(seed, blocking->size * 3 / 4 + 1);
    blocking->lead = random_below(seed, 2) * random_below(seed, 2 * blocking->size);
    blocking->tail = random_below(seed, 2) ? LW_TAIL_PAD : LW_TAIL_DROP;
    trial.item = trial.picked;
    trial.item.extent[blocking->axis] = blocking->size;
    count_items(&trial);
    return trial;
}

static int32_t expected(const struct trial *trial, int64_t item, int64_t element)
{
    const struct lw_block_keys *blocking = &trial->blocking;
    const int64_t *extent = trial->item.extent;
    int64_t at[] = {element / extent[2] / extent[1], element / extent[2] % extent[1],
                    element % extent[2]};
    at[blocking->axis] += item * (blocking->size - blocking->overlap) - blocking->lead;
    if (at[blocking->axis] < 0 || at[blocking->axis] >= trial->picked.extent[blocking->axis])
        return 0;
    if (trial->channel_count)
        at[1] = trial->channels[at[1]];
    return (int32_t)((at[0] * trial->shape.extent[1] + at[1]) * trial->shape.extent[2] + at[2] + 1);
}

static const struct lw_reader *reader_for(const struct trial *trial)
{
    const char *numbers[LW_COUNT(trial->channels)];
    for (size_t i = 0; i < trial->channel_count; i++)
        numbers[i] = lw_arena_format(test_arena, "%d", (int)trial->channels[i]);
    struct lw_reader *reader = counting_reader(trial->shape);
    struct lw_strings wanted = {numbers, trial->channel_count};
    assert_ok(!wanted.count || lw_reader_pick_channels(test_arena, reader, &wanted, &error));
    return reader;
}

// Two halves are read at once, and the second asks for more than there is.
struct halves {
    const struct open_source *open;
    int64_t first[2], count[2], got[2];
    int32_t *into;
    int64_t item_size;
    bool read[2];
};

static void read_half(void *context, size_t half)
{
    struct halves *halves = context;
    struct lw_error failure;
    halves->read[half] = halves->open->source.read(
        halves->open->state, halves->first[half], halves->count[half],
        halves->into + halves->first[half] * halves->item_size, &halves->got[half], &failure);
}

static void run_trial(const struct trial *trial, struct lw_pool *pool, int number)
{
    int64_t split = trial->item_count / 2;
    struct halves halves = {
        .open = open_source(reader_for(trial), trial->blocking,
                            (struct lw_stream_context){.pool = pool}),
        .first = {0, split},
        .count = {split, trial->item_count - split + 1},
        .item_size = lw_shape_count(&trial->item),
    };
    size_t bytes = (size_t)((trial->item_count + 1) * halves.item_size) * sizeof(int32_t);
    halves.into = memset(lw_arena_alloc(test_arena, bytes, 1), -1, bytes);
    lw_pool_for(pool, 2, read_half, &halves);

    ck_assert_msg(halves.read[0] && halves.read[1], "trial %d failed", number);
    ck_assert_int_eq(halves.got[0] + halves.got[1], trial->item_count);
    for (int64_t i = 0; i < trial->item_count * halves.item_size; i++)
        if (halves.into[i] != expected(trial, i / halves.item_size, i % halves.item_size))
            ck_abort_msg("trial %d differs at element %ld", number, (long)i);
}

START_TEST(random_blocks_hold_the_right_elements)
{
    struct lw_pool *pool = lw_pool_create(3, &error);
    uint64_t seed = (uint64_t)_i;
    for (int number = 0; number < 150; number++) {
        struct trial trial = random_trial(&seed);
        run_trial(&trial, pool, number);
    }
    lw_pool_destroy(pool);
}
END_TEST

static int reads_for(struct lw_shape shape, int64_t block, int64_t count)
{
    const struct lw_reader *reader = counting_reader(shape);
    const struct open_source *open = open_source(
        reader, (struct lw_block_keys){.size = block, .axis = 1}, (struct lw_stream_context){0});
    int32_t *into = LW_NEW_ARRAY(test_arena, int32_t, (size_t)(count * shape.extent[0] * block));
    int64_t got;
    assert_ok(open->source.read(open->state, 0, count, into, &got, &error));
    return ((struct counting *)reader->state)->reads;
}

START_TEST(short_rows_share_their_reads)
{
    ck_assert_int_eq(reads_for(SHAPE(4, 1000000), 16, 1000), 4);
    ck_assert_int_eq(reads_for(SHAPE(2000, 8), 4, 1), 1);
    ck_assert_int_eq(reads_for(SHAPE(1, 1000000), 4096, 16), 1);
}
END_TEST

// Ten samples and half of another.
static struct open_source *open_ragged_file(enum lw_tail tail)
{
    save_bytes("x.bin", ramp(11), 21);
    return open_source(open_reader("x.bin", NULL),
                       (struct lw_block_keys){.size = 4, .axis = 1, .tail = tail},
                       (struct lw_stream_context){0});
}

START_TEST(what_is_left_over_is_counted)
{
    const struct open_source *open = open_ragged_file(LW_TAIL_DROP);
    ck_assert(open->source.leftover(open->state, 2, &error));
    assert_contains(error.message, "2 samples and 1 stray byte of 'x.bin'");
    ck_assert(open->source.leftover(open->state, 1, &error));
    assert_contains(error.message, "6 samples");

    open = open_source(counting_reader(SHAPE(8)), (struct lw_block_keys){.size = 4},
                       (struct lw_stream_context){0});
    ck_assert(!open->source.leftover(open->state, 2, &error));
}
END_TEST

START_TEST(a_tail_that_is_an_error_comes_after_the_whole_blocks)
{
    const struct open_source *open = open_ragged_file(LW_TAIL_ERROR);
    int16_t into[12];
    int64_t got;
    assert_ok(open->source.read(open->state, 0, 2, into, &got, &error));
    assert_fails(open->source.read(open->state, 0, 3, into, &got, &error), LW_CODE_END_OF_FILE,
                 "2 samples");
    ck_assert_int_eq(got, 2);
}
END_TEST

START_TEST(a_shrinking_file_gives_the_blocks_that_remain)
{
    const struct open_source *open = open_ragged_file(LW_TAIL_DROP);
    ck_assert_int_eq(truncate("x.bin", 12), 0);
    int16_t into[8];
    int64_t got;
    assert_fails(open->source.read(open->state, 0, 2, into, &got, &error), LW_CODE_END_OF_FILE,
                 "has shrunk");
    ck_assert_int_eq(got, 1);
    ck_assert_mem_eq(into, ramp(4), 8);
}
END_TEST

START_TEST(a_channel_is_found_by_name_before_number)
{
    struct lw_reader *reader = counting_reader(SHAPE(3, 1));
    reader->array.axes[0] = &(struct lw_axis){.names = (const char *[]){"left", "2", "right"}};
    struct lw_strings unknown = {(const char *[]){"3"}, 1};
    assert_fails(lw_reader_pick_channels(test_arena, reader, &unknown, &error),
                 LW_CODE_BAD_ARGUMENT, "no channel '3': it has 3");

    struct lw_strings wanted = {(const char *[]){"right", "2", "0"}, 3};
    assert_ok(lw_reader_pick_channels(test_arena, reader, &wanted, &error));
    const int32_t *values = read_stored(reader);
    ck_assert(values[0] == 3 && values[1] == 2 && values[2] == 1);
    ck_assert_str_eq(reader->array.axes[0]->names[2], "left");
}
END_TEST

void add_source_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_blocks_hold_the_right_elements, 0, 6);
    tcase_add_test(tests, short_rows_share_their_reads);
    tcase_add_test(tests, what_is_left_over_is_counted);
    tcase_add_test(tests, a_tail_that_is_an_error_comes_after_the_whole_blocks);
    tcase_add_test(tests, a_shrinking_file_gives_the_blocks_that_remain);
    tcase_add_test(tests, a_channel_is_found_by_name_before_number);
}
