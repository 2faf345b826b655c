// What every format promises of its files. Items are one channel of four samples, joined.
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

static const char *named(const char *stem, int format)
{
    return lw_arena_format(test_arena, "%s%s", stem, lw_formats[format].extensions[0]);
}

static struct lw_writing *writing_to(const char *stem, int format, enum lw_exists exists)
{
    struct lw_writing *writing = plan_writing(named(stem, format), SHAPE(1, 4), true);
    writing->destination.exists = exists;
    return writing;
}

static void assert_items(const char *stem, int format, int64_t count)
{
    assert_holds(named(stem, format), SHAPE(1, 4 * count), ramp((size_t)(4 * count)));
}

static void assert_kept(const struct open_sink *open, const char *words)
{
    struct lw_error warning;
    ck_assert(open->sink.kept(open->state, &warning));
    assert_contains(warning.message, words);
}

START_TEST(the_old_file_stays_until_the_new_one_is_published)
{
    const struct lw_writing *writing = writing_to("y", _i, LW_EXISTS_REPLACE);
    assert_ok(write_file(writing, 1, ramp(4)));
    struct open_sink open;
    assert_ok(sink_open(&open, writing));
    for (int64_t count = 0; count < 4; count += 2) {
        assert_ok(sink_write(&open, 2, ramp(16) + 4 * count));
        assert_items("y.partial", _i, count + 2);
    }
    assert_items("y", _i, 1);
    assert_ok(sink_publish(&open));
    sink_close(&open);
    assert_items("y", _i, 4);
    ck_assert(!file_exists(named("y.partial", _i)));
}
END_TEST

START_TEST(each_failed_run_keeps_its_own_partial_file_unless_empty)
{
    for (int64_t count = 0; count < 3; count++) {
        struct open_sink open;
        assert_ok(sink_open(&open, writing_to("y", _i, LW_EXISTS_REPLACE)));
        assert_ok(count == 0 || sink_write(&open, count, ramp(8)));
        sink_close(&open);
    }
    assert_items("y.partial", _i, 1);
    assert_items("y.partial-2", _i, 2);
    ck_assert(!file_exists(named("y", _i)));
}
END_TEST

START_TEST(no_items_make_an_empty_result)
{
    assert_ok(write_file(writing_to("y", _i, LW_EXISTS_REPLACE), 0, NULL));
    assert_items("y", _i, 0);
}
END_TEST

START_TEST(a_full_disk_leaves_whole_items)
{
    enum {
        FIRST = 20000, // so that Check's own files stay under the limit
        MORE = 100,
        TDMS_LEAD_IN = 28,
    };
    const int16_t *samples = ramp((size_t)4 * (FIRST + MORE));
    struct open_sink open;
    assert_ok(sink_open(&open, writing_to("y", _i, LW_EXISTS_REPLACE)));
    assert_ok(sink_write(&open, FIRST, samples));
    size_t size;
    load_bytes(named("y.partial", _i), &size);
    limit_file_size(size + 13 + (lw_formats[_i].built_in == &lw_tdms_codec ? TDMS_LEAD_IN : 0));
    bool written = sink_write(&open, MORE, samples + (size_t)4 * FIRST);
    limit_file_size(UINT64_MAX);
    ck_assert_int_eq(open.sink.accepted(open.state), 1);
    assert_kept(&open, "kept 20001 iterations");
    sink_close(&open);
    assert_fails(written, LW_CODE_DISK_FULL, named("y", _i));
    assert_items("y.partial", _i, FIRST + 1);
}
END_TEST

START_TEST(devices_are_written_directly)
{
    struct lw_writing *writing = writing_to("y", _i, LW_EXISTS_FAIL);
    writing->destination.path = "/dev/null";
    assert_ok(write_file(writing, 2, ramp(8)));
    writing->destination.path = "/dev/full";
    assert_fails(write_file(writing, 2, ramp(8)), LW_CODE_DISK_FULL, "No space");
}
END_TEST

START_TEST(append_creates_and_then_adds_in_place)
{
    const struct lw_writing *writing = writing_to("y", _i, LW_EXISTS_APPEND);
    assert_ok(write_file(writing, 1, ramp(4)));
    assert_ok(lw_writer_can_append(test_arena, writing, &(int64_t){0}, &error));
    struct open_sink open;
    assert_ok(sink_open(&open, writing));
    assert_fails(write_file(writing, 1, ramp(4)), LW_CODE_FILE_IO, "another run");
    assert_ok(sink_write(&open, 2, ramp(12) + 4));
    assert_items("y", _i, 3);
    sink_close(&open);
    assert_items("y", _i, 3);

    writing = plan_writing(named("y", _i), SHAPE(5, 4), true);
    assert_fails(lw_writer_can_append(test_arena, writing, &(int64_t){0}, &error),
                 LW_CODE_BAD_ARGUMENT, "cannot append");
}
END_TEST

START_TEST(exists_fail_spares_even_a_file_that_appears_meanwhile)
{
    const struct lw_writing *writing = writing_to("y", 0, LW_EXISTS_FAIL);
    struct open_sink open;
    assert_ok(sink_open(&open, writing));
    assert_ok(sink_write(&open, 1, ramp(4)));
    save_text("y.npy", "precious");
    assert_fails(sink_publish(&open), LW_CODE_FILE_IO, "exists already");
    assert_kept(&open, "kept 1 iteration in 'y.partial.npy'");
    sink_close(&open);
    assert_fails(sink_open(&open, writing), LW_CODE_FILE_IO, "exists already");
    ck_assert_str_eq(load_bytes("y.npy", NULL), "precious");
    assert_items("y.partial", 0, 1);
}
END_TEST

START_TEST(a_replaced_file_keeps_its_links_and_permissions)
{
    ck_assert(mkdir("far", 0700) == 0 && symlink("far/hop", "y.npy") == 0 &&
              symlink("z.npy", "far/hop") == 0);
    assert_ok(write_file(writing_to("y", 0, LW_EXISTS_REPLACE), 1, ramp(4)));
    ck_assert_int_eq(chmod("far/z.npy", 0640), 0);
    assert_ok(write_file(writing_to("y", 0, LW_EXISTS_REPLACE), 2, ramp(8)));
    assert_items("far/z", 0, 2);
    struct stat status;
    ck_assert(lstat("y.npy", &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat("y.npy", &status) == 0 && (status.st_mode & 0777) == 0640);
}
END_TEST

START_TEST(a_path_that_cannot_be_a_file_fails_at_once)
{
    struct open_sink open;
    ck_assert(mkdir("folder.npy", 0700) == 0 && symlink("loop.npy", "loop.npy") == 0);
    assert_fails(sink_open(&open, writing_to("nowhere/y", 0, LW_EXISTS_REPLACE)),
                 LW_CODE_FILE_NOT_FOUND, "nowhere/y.npy");
    assert_fails(sink_open(&open, writing_to("folder", 0, LW_EXISTS_REPLACE)), LW_CODE_FILE_IO,
                 "Is a directory");
    assert_fails(sink_open(&open, writing_to("loop", 0, LW_EXISTS_REPLACE)), LW_CODE_FILE_IO,
                 "symbolic links");
}
END_TEST

static bool stores_plain_samples(const struct lw_format *format)
{
    return strstr("npy raw wav tdms", format->name) && lw_format_codec(format, LW_TO_WRITE, &error);
}

static void add_format_tests(TCase *tests, int format)
{
    const TTest *const for_each_format[] = {
        the_old_file_stays_until_the_new_one_is_published,
        each_failed_run_keeps_its_own_partial_file_unless_empty,
        no_items_make_an_empty_result,
        a_full_disk_leaves_whole_items,
        devices_are_written_directly,
        append_creates_and_then_adds_in_place,
    };
    for (size_t i = 0; i < LW_COUNT(for_each_format); i++)
        tcase_add_loop_test(tests, for_each_format[i], format, format + 1);
}

void add_sink_tests(TCase *tests)
{
    // The others do not grow by plain samples, and have tests of their own.
    for (int format = 0; lw_formats[format].name; format++)
        if (stores_plain_samples(&lw_formats[format]))
            add_format_tests(tests, format);
    tcase_add_test(tests, exists_fail_spares_even_a_file_that_appears_meanwhile);
    tcase_add_test(tests, a_replaced_file_keeps_its_links_and_permissions);
    tcase_add_test(tests, a_path_that_cannot_be_a_file_fails_at_once);
}
