#include "run/streams.h"

bool lw_stream_open(struct lw_stream *stream, const struct lw_stream_context *io,
                    struct lw_error *error)
{
    if (stream->is_open)
        return true;
    const struct lw_instruction *own = stream->instruction;
    bool reads = own->action == LW_ACTION_READ;
    const void *settings = reads ? own->source.settings : own->sink.settings;
    __typeof__(own->sink.open) opener = reads ? own->source.open : own->sink.open;
    stream->state = (void *)settings;
    stream->is_open = !opener || opener(settings, io, &stream->state, error);
    return stream->is_open;
}

void lw_stream_close(struct lw_stream *stream)
{
    const struct lw_instruction *own = stream->instruction;
    void (*close)(void *) = own->action == LW_ACTION_READ ? own->source.close : own->sink.close;
    if (stream->is_open && close)
        close(stream->state);
    stream->is_open = false;
}

bool lw_source_leftover(struct lw_stream *stream, int64_t used, struct lw_error *warning)
{
    const struct lw_source *source = &stream->instruction->source;
    return stream->is_open && source->leftover && source->leftover(stream->state, used, warning);
}

bool lw_streams_read(struct lw_streams *streams, const struct lw_instruction *instruction,
                     void *into, bool *got, struct lw_error *error)
{
    const struct lw_source *source = &instruction->source;
    struct lw_stream *stream = &streams->at[instruction->position];

    // A stop request ends a wait for a pipe, but a file is read to its end.
    int64_t count = 0;
    if (!lw_stream_open(stream, &streams->io, error) ||
        !source->read(stream->state, source->seekable ? 0 : stream->items, 1, into, &count, error))
        return false;
    stream->items += count;
    *got = count > 0;
    return *got || lw_cancel_requested(streams->io.cancel) ||
           lw_fail(error, LW_CODE_END_OF_FILE, "the stream has no more data");
}

int64_t lw_streams_write(struct lw_streams *streams, const struct lw_instruction *instruction,
                         int64_t first, int64_t count, const void *from, struct lw_error *error)
{
    const struct lw_sink *sink = &instruction->sink;
    struct lw_stream *stream = &streams->at[instruction->position];
    if (!lw_stream_open(stream, &streams->io, error))
        return 0;
    if (!sink->write(stream->state, first, count, from, error))
        count = count > 1 ? sink->accepted(stream->state) : 0;
    stream->items += count;
    return count;
}

bool lw_streams_salvage(const struct lw_streams *streams, const struct lw_sink *sink,
                        const void *item, const char *what, struct lw_error *outcome)
{
    struct lw_stream_context io = {streams->io.pool, streams->io.cancel, what};
    void *state = NULL;
    if (!sink->open(sink->settings, &io, &state, outcome))
        return false;
    lw_error_set(outcome, LW_CODE_FILE_IO, "it is empty");
    bool kept = sink->write(state, 0, 1, item, outcome) && sink->kept(state, outcome);
    sink->close(state);
    return kept ||
           (sink->fallback && lw_streams_salvage(streams, sink->fallback, item, what, outcome));
}

void lw_streams_watch(struct lw_streams *streams, struct lw_ledger *ledger,
                      const struct lw_step *loop)
{
    for (size_t i = loop->first_position; i < loop->end_position; i++) {
        const struct lw_stream *stream = &streams->at[i];
        const struct lw_instruction *write = stream->instruction;
        struct lw_error error;
        if (write->action != LW_ACTION_WRITE || !write->sink.watch || !stream->is_open)
            continue;
        if (!streams->background)
            streams->background = lw_pool_create(1, &error);
        if (!write->sink.watch(stream->state, streams->background, &error))
            lw_ledger_raise(ledger, write->step, &error);
        lw_sink_take_warning(stream, ledger);
    }
}

void lw_sink_take_warning(const struct lw_stream *stream, struct lw_ledger *ledger)
{
    const struct lw_instruction *write = stream->instruction;
    struct lw_error warning;
    if (write->sink.warning && stream->is_open && write->sink.warning(stream->state, &warning))
        lw_ledger_warn(ledger, write->step, &warning);
}

static bool publish(struct lw_stream *stream, const struct lw_stream_context *io,
                    struct lw_ledger *ledger)
{
    const struct lw_instruction *write = stream->instruction;
    struct lw_error error;
    if (!lw_stream_open(stream, io, &error) || !write->sink.publish(stream->state, &error)) {
        lw_ledger_raise(ledger, write->step, &error);
        return false;
    }
    lw_sink_take_warning(stream, ledger);
    if (stream->items == 0 && !write->sink.is_numbered) {
        lw_error_set(&error, LW_CODE_END_OF_FILE, "it was given no value, so its output is empty");
        lw_ledger_warn(ledger, write->step, &error);
    }
    return true;
}

static void finish(struct lw_stream *stream, const struct lw_stream_context *io,
                   struct lw_ledger *ledger, bool succeeded)
{
    const struct lw_instruction *own = stream->instruction;
    struct lw_error warning;
    bool warns = false;
    if (own->action == LW_ACTION_READ)
        warns = stream->items > 0 && lw_source_leftover(stream, 1, &warning);
    else if (!succeeded || (own->sink.publish && !publish(stream, io, ledger)))
        warns = stream->is_open && own->sink.kept && own->sink.kept(stream->state, &warning);
    if (warns)
        lw_ledger_warn(ledger, own->step, &warning);
    lw_stream_close(stream);
}

static bool are_fit(struct lw_streams *streams, struct lw_ledger *ledger,
                    const struct lw_step *step)
{
    for (size_t i = step->first_position; i < step->end_position; i++) {
        const struct lw_stream *stream = &streams->at[i];
        const struct lw_instruction *write = stream->instruction;
        struct lw_error error;
        if (write->action == LW_ACTION_WRITE && stream->is_open && write->sink.can_publish &&
            !write->sink.can_publish(stream->state, &error)) {
            lw_ledger_raise(ledger, write->step, &error);
            return false;
        }
    }
    return true;
}

const struct lw_instruction *lw_step_write(const struct lw_step *step)
{
    LW_EACH (instruction, step->instructions)
        if ((*instruction)->action == LW_ACTION_WRITE)
            return *instruction;
    return NULL;
}

void lw_streams_note_skipped(struct lw_ledger *ledger, const struct lw_step *step)
{
    const struct lw_instruction *write = lw_step_write(step);
    if (!write || !write->sink.old_file ||
        lw_cluster_is_uncleared(lw_ledger_entry(ledger, step)->out))
        return;
    struct lw_error warning;
    lw_error_set(&warning, LW_CODE_END_OF_FILE,
                 "it was given no value, so '%s' is still an earlier run's", write->sink.old_file);
    lw_ledger_warn(ledger, step, &warning);
}

void lw_streams_finish(struct lw_streams *streams, struct lw_ledger *ledger,
                       const struct lw_step *step, bool succeeded)
{
    lw_instruction_list instructions = lw_step_instructions(ledger->program, step);
    succeeded = succeeded && !lw_streams_are_cut_off(streams) && are_fit(streams, ledger, step);
    LW_EACH (item, instructions)
        if ((*item)->action == LW_ACTION_READ || (*item)->action == LW_ACTION_WRITE)
            finish(&streams->at[(*item)->position], &streams->io, ledger, succeeded);
    lw_pool_destroy(streams->background);
    streams->background = NULL;
}

static bool write_nothing(void *state, int64_t first, int64_t count, const void *from,
                          struct lw_error *error)
{
    (void)state, (void)first, (void)count, (void)from, (void)error;
    return true;
}

static int64_t accepted(void *state)
{
    (void)state;
    return 0;
}

struct lw_sink lw_null_sink(void)
{
    return (struct lw_sink){.write = write_nothing, .accepted = accepted};
}
