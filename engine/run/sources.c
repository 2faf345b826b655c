// Reads a loop's sources ahead of it, each group of blocks into the memory of a slot.
#include "os/thread.h"
#include "run/streams.h"

enum {
    // Below this many bytes, handing a read to another thread costs more than the read.
    LEAST_FOR_A_THREAD = 64 << 10,

    // A read is split over the run's pool. With two under way, the pool never waits for the last
    // piece of one.
    READS_AT_ONCE = 2,
};

static size_t count_readers(const struct lw_stream *stream, size_t slots, int64_t grouped)
{
    const struct lw_instruction *read = stream->instruction;
    if (!read->source.seekable) // a read may block, but the loop must commit and see a stop request
        return stream->lender ? 0 : 1;
    return slots > 1 && read->output->bytes * (size_t)grouped >= LEAST_FOR_A_THREAD ? READS_AT_ONCE
                                                                                    : 0;
}

void lw_source_start(struct lw_stream *stream, const struct lw_stream_context *io, size_t slots,
                     int64_t grouped)
{
    struct lw_error *error = &stream->readings[0].error;
    size_t readers = count_readers(stream, slots, grouped);
    stream->readers = readers ? lw_pool_create(readers, error) : NULL;
    if (stream->readers || readers == 0)
        lw_stream_open(stream, io, error);
}

static void read_blocks(struct lw_stream *stream, struct lw_reading *reading)
{
    const struct lw_source *source = &stream->instruction->source;
    struct lw_range *wanted = &reading->wanted;
    if (source->live) {
        int64_t left = stream->instruction->step->loop->most_iterations - stream->items;
        *wanted = (struct lw_range){stream->items, MIN(wanted->count, left)};
    }
    if (stream->has_ended || wanted->count == 0)
        return;
    reading->has_failed = !source->read(stream->state, wanted->first, wanted->count, reading->into,
                                        &reading->got, &reading->error);
    if (source->seekable)
        return;
    stream->items += reading->got;
    stream->has_ended = reading->has_failed || reading->got < (source->live ? 1 : wanted->count);
}

static void run_reading(void *context, size_t index)
{
    (void)index;
    struct lw_reading *reading = context;
    struct lw_stream *stream = reading->stream;
    reading->got = 0;
    reading->has_failed = !stream->is_open &&
                          reading->wanted.first == stream->instruction->step->loop->first_iteration;
    reading->began = lw_clock_seconds();
    if (stream->is_open)
        read_blocks(stream, reading);
    reading->ended = lw_clock_seconds();
}

void lw_source_request(struct lw_stream *stream, size_t slot, struct lw_range blocks, void *into)
{
    struct lw_reading *reading = &stream->readings[slot];
    reading->stream = stream;
    reading->wanted = blocks;
    reading->into = into;
    reading->job = (struct lw_job){.run = run_reading, .context = reading, .count = 1};
    if (stream->readers)
        lw_pool_post(stream->readers, &reading->job);
    else if (!stream->lender)
        run_reading(reading, 0);
}

const struct lw_reading *lw_source_await(struct lw_stream *stream, size_t slot, int64_t nanoseconds)
{
    struct lw_reading *reading = &stream->readings[slot];
    if (stream->readers)
        return lw_pool_wait(stream->readers, &reading->job, nanoseconds) ? reading : NULL;
    if (stream->lender) {
        if (!stream->lender->await(stream->state, slot, 1e-9 * (double)nanoseconds, &reading->got))
            return NULL;
        reading->began = reading->ended = lw_clock_seconds();
    }
    return reading;
}

void lw_source_release(struct lw_stream *stream, size_t slot)
{
    if (stream->lender)
        stream->lender->release(stream->state, slot);
}

void lw_source_join(struct lw_stream *stream)
{
    lw_pool_destroy(stream->readers);
    stream->readers = NULL;
}
