#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"
#include "io/inspect.h"

struct live {
    const struct open_source *open;
    int writer;
    int64_t next;
    int16_t into[64];
};

// Blocks of four i16, after an offset of two.
static struct live open_live(struct lw_block_keys blocking, const struct lw_cancel *cancel)
{
    ck_assert_int_eq(mkfifo("x.bin", 0600), 0);
    struct lw_read_options options = raw_options("i16");
    options.offset = 4;
    blocking.size = 4;
    blocking.axis = 1;
    const struct open_source *source = open_source(open_reader("x.bin", &options), blocking,
                                                   (struct lw_stream_context){.cancel = cancel});
    ck_assert(!source->source.seekable);
    return (struct live){.open = source, .writer = open("x.bin", O_WRONLY)};
}

static void send_bytes(const struct live *live, size_t first, size_t end)
{
    ck_assert_int_eq(write(live->writer, (char *)ramp(end) + first, end - first), end - first);
}

static int64_t receive(struct live *live)
{
    int64_t got;
    assert_ok(live->open->source.read(live->open->state, live->next, 16, live->into, &got, &error));
    live->next += got;
    return got;
}

START_TEST(a_live_source_gives_what_has_come_without_waiting_for_more)
{
    struct live live =
        open_live((struct lw_block_keys){.overlap = 1, .lead = 1, .tail = LW_TAIL_PAD}, NULL);
    send_bytes(&live, 0, 13);
    ck_assert_int_eq(receive(&live), 1);
    ck_assert_mem_eq(live.into, ((int16_t[]){0, 2, 3, 4}), 8);
    send_bytes(&live, 13, 24);
    ck_assert_int_eq(receive(&live), 2);
    ck_assert_mem_eq(live.into, ((int16_t[]){4, 5, 6, 7, 7, 8, 9, 10}), 16);
    close(live.writer);
    ck_assert_int_eq(receive(&live), 1);
    ck_assert_mem_eq(live.into, ((int16_t[]){10, 11, 0, 0}), 8);
    ck_assert_int_eq(receive(&live), 0);
    ck_assert(!live.open->source.leftover(live.open->state, live.next, &error));
}
END_TEST

START_TEST(a_cancelled_wait_pads_nothing)
{
    struct lw_cancel cancel;
    assert_ok(lw_cancel_open(&cancel, &error));
    struct live live = open_live((struct lw_block_keys){.tail = LW_TAIL_PAD}, &cancel);
    send_bytes(&live, 0, 14);
    ck_assert_int_eq(receive(&live), 1);
    lw_cancel_request(&cancel);
    ck_assert_int_eq(receive(&live), 0);
    lw_cancel_close(&cancel);
}
END_TEST

START_TEST(a_pipe_that_ends_within_the_offset_fails)
{
    struct live live = open_live((struct lw_block_keys){0}, NULL);
    send_bytes(&live, 0, 1);
    close(live.writer);
    int64_t got;
    assert_fails(live.open->source.read(live.open->state, 0, 1, live.into, &got, &error),
                 LW_CODE_END_OF_FILE, "3 bytes short of 'offset'");
    ck_assert_int_eq(got, 0);
}
END_TEST

START_TEST(a_description_leaves_a_pipe_alone)
{
    ck_assert_int_eq(mkfifo("x.npy", 0600), 0);
    struct lw_array array;
    assert_fails(lw_describe_file(test_arena, "x.npy", &array, &error), LW_CODE_BAD_ARGUMENT,
                 "is a pipe");
    ck_assert_msg(open("x.npy", O_WRONLY | O_NONBLOCK) < 0, "the pipe has a reader");
}
END_TEST

static int open_far_end(const char *path)
{
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    return open(path, O_RDONLY | O_NONBLOCK);
}

START_TEST(a_reader_that_leaves_is_an_error_and_no_signal)
{
    int reader = open_far_end("y.bin");
    struct open_sink open;
    assert_ok(sink_open(&open, plan_writing("y.bin", SHAPE(1, 4), false)));
    assert_ok(sink_write(&open, 1, ramp(4)));
    int16_t received[5];
    ck_assert_int_eq(read(reader, received, sizeof received), 8);
    ck_assert_mem_eq(received, ramp(4), 8);
    close(reader);
    assert_fails(sink_write(&open, 1, ramp(4)), LW_CODE_FILE_IO, "Broken pipe");
    sink_close(&open);
}
END_TEST

START_TEST(a_stop_ends_every_wait_for_the_far_end)
{
    struct lw_cancel stop;
    assert_ok(lw_cancel_open(&stop, &error));
    lw_cancel_request(&stop);
    ck_assert_int_eq(mkfifo("y.bin", 0600), 0);
    const struct lw_destination *destination = &plan_writing("y.bin", SHAPE(1), false)->destination;
    struct lw_output output;
    assert_fails(lw_output_open(&output, destination, &stop, &error), LW_CODE_FILE_IO,
                 "stopped before y.bin had a reader");

    struct lw_file *input = lw_input_find(test_arena, "y.bin", &error);
    assert_ok(lw_input_connect(input, "y.bin", &error));
    assert_ok(lw_output_open(&output, destination, &stop, &error));
    size_t capacity = (size_t)fcntl(input->descriptor, F_GETPIPE_SZ);
    assert_ok(lw_file_write(&output.file, 0, capacity, ramp(capacity), &error));
    assert_fails(lw_file_write(&output.file, 0, 1, "", &error), LW_CODE_FILE_IO, "taking no data");
    assert_fails(lw_input_spool(input, &stop, &error), LW_CODE_END_OF_FILE, "stopped before");
    lw_output_close(&output, false);
    lw_cancel_close(&stop);
}
END_TEST

START_TEST(npy_reaches_a_pipe_with_its_final_header)
{
    int reader = open_far_end("y.npy");
    assert_ok(write_file(plan_writing("y.npy", SHAPE(1, 4), false), 3, ramp(12)));
    char received[1024];
    ssize_t count = read(reader, received, sizeof received);
    ck_assert_int_gt(count, 0);
    save_bytes("received.npy", received, (size_t)count);
    assert_holds("received.npy", SHAPE(3, 4), ramp(12));
}
END_TEST

void add_pipe_tests(TCase *tests)
{
    tcase_add_test(tests, a_live_source_gives_what_has_come_without_waiting_for_more);
    tcase_add_test(tests, a_cancelled_wait_pads_nothing);
    tcase_add_test(tests, a_pipe_that_ends_within_the_offset_fails);
    tcase_add_test(tests, a_description_leaves_a_pipe_alone);
    tcase_add_test(tests, a_reader_that_leaves_is_an_error_and_no_signal);
    tcase_add_test(tests, a_stop_ends_every_wait_for_the_far_end);
    tcase_add_test(tests, npy_reaches_a_pipe_with_its_final_header);
}
