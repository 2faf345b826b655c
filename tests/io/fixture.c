#include "fixture.h"

#include <sys/resource.h>

#include "io/input.h"

struct lw_error error;

struct lw_read_options raw_options(const char *stored)
{
    struct lw_read_options options = {.has_stored = true, .interleaved = 1};
    while (strcmp(lw_stored_choices[options.stored], stored) != 0)
        options.stored++;
    return options;
}

const struct lw_codec *codec_for(const char *path, enum lw_purpose purpose)
{
    const struct lw_format *format = lw_format_find(LW_FORMAT_BY_EXTENSION, path, purpose, &error);
    return format ? lw_format_codec(format, purpose, &error) : NULL;
}

struct lw_reader *open_reader(const char *path, const struct lw_read_options *options)
{
    const struct lw_codec *codec = codec_for(path, LW_TO_READ);
    struct lw_file *file = codec ? lw_input_find(test_arena, path, &error) : NULL;
    if (!file || (file->sequential && !lw_input_connect(file, path, &error)))
        return NULL;
    struct lw_read_options plain = raw_options("i16");
    struct lw_reader *reader = LW_NEW(test_arena, struct lw_reader);
    reader->name = file->name;
    return codec->open(test_arena, file, options ? options : &plain, reader, &error) ? reader
                                                                                     : NULL;
}

static size_t stored_bytes(const struct lw_reader *reader)
{
    return (size_t)(lw_shape_count(&reader->array.shape) * lw_storage_size(&reader->storage));
}

void *read_stored(const struct lw_reader *reader)
{
    void *bytes = lw_arena_alloc(test_arena, stored_bytes(reader), 1);
    assert_ok(reader->read(reader->state, 0, stored_bytes(reader), bytes, &error));
    return bytes;
}

void assert_holds(const char *path, struct lw_shape shape, const void *bytes)
{
    const struct lw_reader *reader = open_reader(path, NULL);
    assert_ok(reader);
    ck_assert_msg(lw_shape_equal(&reader->array.shape, &shape), "%s has %s", path,
                  lw_shape_phrase(&reader->array.shape).text);
    ck_assert_msg(!reader->damage && !reader->stray_bytes, "%s is not whole", path);
    ck_assert_mem_eq(read_stored(reader), bytes, stored_bytes(reader));
}

static void close_source(void *object)
{
    struct open_source *open = object;
    open->source.close(open->state);
}

struct open_source *open_source(const struct lw_reader *reader, struct lw_block_keys blocking,
                                struct lw_stream_context io)
{
    assert_ok(reader);
    blocking.noun = "sample";
    struct open_source *open = LW_NEW(test_arena, struct open_source);
    open->source = lw_reader_source(test_arena, reader, &blocking,
                                    lw_reader_blocking(test_arena, reader, &blocking));
    assert_ok(open->source.open(open->source.settings, &io, &open->state, &error));
    lw_arena_defer(test_arena, close_source, open);
    return open;
}

struct lw_writing *plan_writing(const char *path, struct lw_shape item, bool joined)
{
    const struct lw_codec *codec = codec_for(path, LW_TO_WRITE);
    assert_ok(codec);
    struct lw_writing *writing = LW_NEW(test_arena, struct lw_writing);
    *writing = (struct lw_writing){
        .writer = codec->writer,
        .plan = {.item = {.dtype = LW_I16, .shape = item},
                 .joined = joined,
                 .storage.dtype = LW_I16},
        .destination = {.path = path, .name = path, .needs_positions = !codec->writer->streams},
    };
    writing->plan.item.axes[item.rank - 1] =
        lw_axis_endless(test_arena, lw_timebase_even(test_arena, 0, 1.0 / 8000, "s"), "x", "block",
                        item.extent[item.rank - 1]);
    assert_ok(codec->writer->plan(&writing->plan, &error));
    return writing;
}

bool sink_open(struct open_sink *open, const struct lw_writing *writing)
{
    *open = (struct open_sink){.sink = lw_writer_sink(writing)};
    return open->sink.open(open->sink.settings, &(struct lw_stream_context){0}, &open->state,
                           &error);
}

bool sink_write(struct open_sink *open, int64_t count, const void *items)
{
    open->count += count;
    return open->sink.write(open->state, open->count - count, count, items, &error);
}

bool sink_publish(struct open_sink *open)
{
    return open->sink.publish(open->state, &error);
}

void sink_close(struct open_sink *open)
{
    open->sink.close(open->state);
}

bool write_file(const struct lw_writing *writing, int64_t count, const void *items)
{
    struct open_sink open;
    if (!sink_open(&open, writing))
        return false;
    bool written = (count == 0 || sink_write(&open, count, items)) && sink_publish(&open);
    sink_close(&open);
    return written;
}

int16_t *ramp(size_t count)
{
    int16_t *numbers = LW_NEW_ARRAY(test_arena, int16_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int16_t)(i % INT16_MAX);
    return numbers;
}

void limit_file_size(uint64_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}
