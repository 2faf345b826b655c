#include "run/feed.h"

#include "base/clock.h"

enum {
    // Below this, handing a read to another thread costs more than the read.
    LEAST_FOR_A_THREAD = 64 << 10,

    // A read is split over the run's pool. With two under way, the pool never waits for the last
    // piece of one.
    READS_AT_ONCE = 2,
};

static size_t count_readers(const struct lw_instruction *instruction, size_t slots, int64_t grouped)
{
    if (!instruction->source.seekable)
        return 1; // it may block, and the loop must still commit and heed a stop request
    return slots > 1 && instruction->output->bytes * (size_t)grouped >= LEAST_FOR_A_THREAD
               ? READS_AT_ONCE
               : 0;
}

void lw_feed_open(struct lw_feed *feed, const struct lw_io *io, size_t slots, int64_t grouped)
{
    const struct lw_source *source = &feed->instruction->source;
    struct lw_error *error = &feed->readings[0].error;
    if (feed->connector)
        return;
    size_t readers = count_readers(feed->instruction, slots, grouped);
    feed->io = *io;
    feed->readers = readers ? lw_pool_create(readers, error) : NULL;
    feed->is_open = (feed->readers || readers == 0) &&
                    source->open(source->settings, &feed->io, &feed->state, error);
}

static void read_blocks(struct lw_feed *feed, struct lw_reading *reading)
{
    const struct lw_source *source = &feed->instruction->source;
    struct lw_range *wanted = &reading->wanted;
    if (source->live) {
        int64_t left = feed->instruction->step->loop->most_iterations - feed->blocks_read;
        *wanted = (struct lw_range){feed->blocks_read, MIN(wanted->count, left)};
    }
    if (feed->has_ended || wanted->count == 0)
        return;
    reading->has_failed = !source->read(feed->state, wanted->first, wanted->count, reading->into,
                                        &reading->got, &reading->error);
    if (source->seekable)
        return;
    feed->blocks_read += reading->got;
    feed->has_ended = reading->has_failed || reading->got < (source->live ? 1 : wanted->count);
}

static void run_reading(void *context, size_t index)
{
    (void)index;
    struct lw_reading *reading = context;
    reading->got = 0;
    reading->has_failed =
        !reading->feed->is_open &&
        reading->wanted.first == reading->feed->instruction->step->loop->first_iteration;
    reading->began = lw_clock_seconds();
    if (reading->feed->is_open)
        read_blocks(reading->feed, reading);
    reading->ended = lw_clock_seconds();
}

void lw_feed_request(struct lw_feed *feed, size_t slot, struct lw_range blocks, void *into)
{
    struct lw_reading *reading = &feed->readings[slot];
    reading->feed = feed;
    reading->wanted = blocks;
    reading->into = into;
    reading->job = (struct lw_job){.run = run_reading, .context = reading, .count = 1};
    if (feed->readers)
        lw_pool_post(feed->readers, &reading->job);
    else if (!feed->connector)
        run_reading(reading, 0);
}

const struct lw_reading *lw_feed_await(struct lw_feed *feed, size_t slot, int64_t nanoseconds)
{
    struct lw_reading *reading = &feed->readings[slot];
    if (feed->connector) {
        enum lw_taking taking =
            lw_connector_receive(feed->connector, slot, 1e-9 * (double)nanoseconds);
        reading->got = taking == LW_TAKEN;
        reading->began = reading->ended = feed->connector->latest;
        return taking == LW_TOO_SOON ? NULL : reading;
    }
    bool arrived = !feed->readers || lw_pool_wait(feed->readers, &reading->job, nanoseconds);
    return arrived ? reading : NULL;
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
