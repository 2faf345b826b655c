#include "run/streams.h"

bool lw_streams_read(struct lw_streams *streams, const struct lw_instruction *instruction,
                     void *into, bool *got, struct lw_error *error)
{
    const struct lw_source *source = &instruction->source;
    struct lw_stream *stream = &streams->at[instruction->position];
    stream->is_open =
        stream->is_open || source->open(source->settings, &streams->io, &stream->state, error);

    // A stop request ends a wait for a pipe, but a file is read to its end.
    int64_t count = 0;
    if (!stream->is_open ||
        !source->read(stream->state, source->seekable ? 0 : stream->items, 1, into, &count, error))
        return false;
    stream->items += count;
    *got = count > 0;
    return *got || lw_cancel_requested(streams->io.cancel) ||
           lw_fail(error, LW_CODE_END_OF_FILE, "the stream has no more data");
}

static bool open_sink(struct lw_streams *streams, const struct lw_instruction *instruction,
                      struct lw_error *error)
{
    const struct lw_sink *sink = &instruction->sink;
    struct lw_stream *stream = &streams->at[instruction->position];
    stream->is_open =
        stream->is_open || sink->open(sink->settings, &streams->io, &stream->state, error);
    return stream->is_open;
}

int64_t lw_streams_write(struct lw_streams *streams, const struct lw_instruction *instruction,
                         int64_t first, int64_t count, const void *from, struct lw_error *error)
{
    const struct lw_sink *sink = &instruction->sink;
    struct lw_stream *stream = &streams->at[instruction->position];
    if (!open_sink(streams, instruction, error))
        return 0;
    if (!sink->write(stream->state, first, count, from, error))
        count = count > 1 ? sink->accepted(stream->state) : 0;
    stream->items += count;
    return count;
}

bool lw_streams_salvage(const struct lw_streams *streams, const struct lw_sink *sink,
                        const void *item, const char *what, struct lw_error *outcome)
{
    struct lw_io io = {streams->io.pool, streams->io.cancel, what};
    void *state = NULL;
    if (!sink->open(sink->settings, &io, &state, outcome))
        return false;
    lw_error_set(outcome, LW_CODE_FILE_IO, "it is empty");
    bool kept = sink->write(state, 0, 1, item, outcome) && sink->kept(state, outcome);
    sink->close(state);
    return kept || (sink->spare && lw_streams_salvage(streams, sink->spare, item, what, outcome));
}

void lw_streams_watch(struct lw_streams *streams, struct lw_ledger *ledger,
                      const struct lw_step *loop)
{
    lw_instruction_list instructions = lw_step_instructions(ledger->program, loop);
    LW_EACH (item, instructions) {
        const struct lw_instruction *write = *item;
        struct lw_stream *stream = &streams->at[write->position];
        struct lw_error error;
        if (write->action != LW_ACTION_WRITE || !write->sink.watch || !stream->is_open)
            continue;
        if (!streams->background)
            streams->background = lw_pool_create(1, &error);
        if (!write->sink.watch(stream->state, streams->background, &error))
            lw_ledger_raise(ledger, write->step, &error);
        lw_streams_take_warning(streams, ledger, write);
    }
}

void lw_streams_take_warning(struct lw_streams *streams, struct lw_ledger *ledger,
                             const struct lw_instruction *write)
{
    const struct lw_stream *stream = &streams->at[write->position];
    struct lw_error warning;
    if (write->sink.warning && stream->is_open && write->sink.warning(stream->state, &warning))
        lw_ledger_warn(ledger, write->step, &warning);
}

static bool publish(struct lw_streams *streams, struct lw_ledger *ledger,
                    const struct lw_instruction *instruction)
{
    struct lw_stream *stream = &streams->at[instruction->position];
    struct lw_error error;
    if (!open_sink(streams, instruction, &error) ||
        !instruction->sink.publish(stream->state, &error)) {
        lw_ledger_raise(ledger, instruction->step, &error);
        return false;
    }
    lw_streams_take_warning(streams, ledger, instruction);
    if (stream->items == 0 && !instruction->sink.is_numbered) {
        lw_error_set(&error, LW_CODE_END_OF_FILE, "it was given no value, so its output is empty");
        lw_ledger_warn(ledger, instruction->step, &error);
    }
    return true;
}

static void finish_sink(struct lw_streams *streams, struct lw_ledger *ledger,
                        const struct lw_instruction *instruction, bool went_well)
{
    const struct lw_sink *sink = &instruction->sink;
    struct lw_stream *stream = &streams->at[instruction->position];
    struct lw_error warning;
    went_well = went_well && (!sink->publish || publish(streams, ledger, instruction));
    if (!stream->is_open)
        return;
    if (!went_well && sink->kept && sink->kept(stream->state, &warning))
        lw_ledger_warn(ledger, instruction->step, &warning);
    sink->close(stream->state);
}

static void finish_source(struct lw_streams *streams, struct lw_ledger *ledger,
                          const struct lw_instruction *instruction)
{
    struct lw_stream *stream = &streams->at[instruction->position];
    struct lw_error warning;
    if (!stream->is_open)
        return;
    if (stream->items > 0 && instruction->source.leftover(stream->state, 1, &warning))
        lw_ledger_warn(ledger, instruction->step, &warning);
    instruction->source.close(stream->state);
}

static bool are_fit(struct lw_streams *streams, struct lw_ledger *ledger,
                    lw_instruction_list instructions)
{
    LW_EACH (item, instructions) {
        const struct lw_instruction *write = *item;
        struct lw_stream *stream = &streams->at[write->position];
        struct lw_error error;
        if (write->action == LW_ACTION_WRITE && stream->is_open && write->sink.is_fit &&
            !write->sink.is_fit(stream->state, &error)) {
            lw_ledger_raise(ledger, write->step, &error);
            return false;
        }
    }
    return true;
}

void lw_streams_note_skipped(struct lw_ledger *ledger, const struct lw_step *step)
{
    struct lw_error warning;
    LW_EACH (write, step->instructions) {
        if ((*write)->action != LW_ACTION_WRITE || !(*write)->sink.old_file ||
            lw_cluster_is_uncleared(lw_ledger_entry(ledger, step)->out))
            continue;
        lw_error_set(&warning, LW_CODE_END_OF_FILE,
                     "it was given no value, so '%s' is still an earlier run's",
                     (*write)->sink.old_file);
        lw_ledger_warn(ledger, step, &warning);
    }
}

void lw_streams_finish(struct lw_streams *streams, struct lw_ledger *ledger,
                       const struct lw_step *step, bool went_well)
{
    lw_instruction_list instructions = lw_step_instructions(ledger->program, step);
    went_well =
        went_well && !lw_streams_are_cut_off(streams) && are_fit(streams, ledger, instructions);
    LW_EACH (instruction, instructions) {
        if ((*instruction)->action == LW_ACTION_WRITE)
            finish_sink(streams, ledger, *instruction, went_well);
        else if ((*instruction)->action == LW_ACTION_READ)
            finish_source(streams, ledger, *instruction);
    }
    lw_pool_destroy(streams->background);
    streams->background = NULL;
}
