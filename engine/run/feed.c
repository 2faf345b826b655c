#include "run/feed.h"

enum {
    // Below this, handing a read to another thread costs more than the read.
    LEAST_FOR_A_THREAD = 64 << 10,

    // A read is split over the run's pool. With two under way, the pool never waits for the last
    // piece of one.
    READS_AT_ONCE = 2,
};

static size_t count_readers(const struct lw_instruction *instruction, size_t slots)
{
    if (!instruction->source.seekable)
        return 1; // it may block, and the loop must still commit and heed a stop request
    return slots > 1 && instruction->output->bytes >= LEAST_FOR_A_THREAD ? READS_AT_ONCE : 0;
}

void lw_feed_open(struct lw_feed *feed, const struct lw_io *io, size_t slots)
{
    const struct lw_source *source = &feed->instruction->source;
    struct lw_error *error = &feed->readings[0].error;
    size_t readers = count_readers(feed->instruction, slots);
    feed->io = *io;
    feed->readers = readers ? lw_pool_create(readers, error) : NULL;
    feed->is_open = (feed->readers || readers == 0) &&
                    source->open(source->settings, &feed->io, &feed->state, error);
}

static enum lw_arrival read_block(struct lw_feed *feed, struct lw_reading *reading)
{
    if (!feed->is_open)
        return reading->block == 0 ? LW_ARRIVAL_FAILURE : LW_ARRIVAL_END;
    if (feed->has_ended)
        return LW_ARRIVAL_END;
    const struct lw_source *source = &feed->instruction->source;
    int64_t got = 0;
    bool well = source->read(feed->state, reading->block, 1, reading->into, &got, &reading->error);
    if (well && got > 0)
        return LW_ARRIVAL_BLOCK;
    if (!source->seekable)
        feed->has_ended = true;
    return well ? LW_ARRIVAL_END : LW_ARRIVAL_FAILURE;
}

static void run_reading(void *context, size_t index)
{
    (void)index;
    struct lw_reading *reading = context;
    reading->arrival = read_block(reading->feed, reading);
}

void lw_feed_request(struct lw_feed *feed, size_t slot, int64_t block, void *into)
{
    struct lw_reading *reading = &feed->readings[slot];
    reading->feed = feed;
    reading->block = block;
    reading->into = into;
    reading->job = (struct lw_job){.run = run_reading, .context = reading, .count = 1};
    if (feed->readers)
        lw_pool_post(feed->readers, &reading->job);
    else
        run_reading(reading, 0);
}

enum lw_arrival lw_feed_await(struct lw_feed *feed, size_t slot, int64_t nanoseconds)
{
    struct lw_reading *reading = &feed->readings[slot];
    bool arrived = !feed->readers || lw_pool_wait(feed->readers, &reading->job, nanoseconds);
    return arrived ? reading->arrival : LW_ARRIVAL_PENDING;
}

void lw_feed_halt(struct lw_feed *feed)
{
    lw_pool_destroy(feed->readers);
    feed->readers = NULL;
}

bool lw_feed_leftover(struct lw_feed *feed, int64_t used, struct lw_error *warning)
{
    return feed->is_open && feed->instruction->source.leftover(feed->state, used, warning);
}

void lw_feed_close(struct lw_feed *feed)
{
    lw_feed_halt(feed);
    if (feed->is_open)
        feed->instruction->source.close(feed->state);
    feed->is_open = false;
}
