// Opens sources and sinks through the format interfaces, with no graph round them.
#pragma once

#include "io/formats/registry.h"
#include "io/sink.h"
#include "io/source.h"
#include "support/scratch.h"
#include "support/suite.h"

// The latest failure or warning.
extern struct lw_error error;

// NULL if this build lacks the format's module.
const struct lw_codec *codec_for(const char *path, enum lw_purpose purpose);

#define assert_ok(call) ck_assert_msg(call, "%s", error.message)
#define assert_error(number, words)                                          \
    do {                                                                     \
        assert_contains(error.message, words);                               \
        ck_assert_msg(error.code == (number), "the code is %d", error.code); \
    } while (0)
#define assert_fails(call, number, words) \
    do {                                  \
        ck_assert(!(call));               \
        assert_error(number, words);      \
    } while (0)

#define SHAPE(...) \
    ((struct lw_shape){.rank = LW_COUNT(((int64_t[]){__VA_ARGS__})), .extent = {__VA_ARGS__}})

// For one channel of this `stored` type.
struct lw_read_options raw_options(const char *stored);

// By the path's extension. `options` may be NULL. NULL on failure.
struct lw_reader *open_reader(const char *path, const struct lw_read_options *options);

// The array's stored bytes.
void *read_stored(const struct lw_reader *reader);

// Asserts that the file holds exactly this shape and these stored bytes.
void assert_holds(const char *path, struct lw_shape shape, const void *bytes);

struct open_source {
    struct lw_source source;
    void *state;
};

// Closed after the test.
struct open_source *open_source(const struct lw_reader *reader, struct lw_block_keys blocking,
                                struct lw_stream_context io);

// Plans i16 items at 8000 Hz, in the format of the path's extension.
struct lw_writing *plan_writing(const char *path, struct lw_shape item, bool joined);

struct open_sink {
    struct lw_sink sink;
    void *state;
    int64_t count;
};

bool sink_open(struct open_sink *open, const struct lw_writing *writing);
bool sink_write(struct open_sink *open, int64_t count, const void *items);
bool sink_publish(struct open_sink *open);
void sink_close(struct open_sink *open);

// All four in turn, up to the first failure.
bool write_file(const struct lw_writing *writing, int64_t count, const void *items);

// 0, 1, 2 and so on.
int16_t *ramp(size_t count);

// Makes writes past this size fail, as on a full disk, until the next call.
void limit_file_size(uint64_t bytes);

void add_npy_tests(TCase *tests);
void add_source_tests(TCase *tests);
void add_pipe_tests(TCase *tests);
void add_sink_tests(TCase *tests);
