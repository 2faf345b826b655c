#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/cancel.h"
#include "base/containers.h"
#include "base/diagnostics.h"
#include "base/pool.h"
#include "support/suite.h"

static void ask_too_much(void *reached)
{
    lw_arena_alloc(test_arena, SIZE_MAX, 2);
    *(bool *)reached = true;
}

START_TEST(failed_allocation_leaves_the_guard)
{
    bool reached = false;
    ck_assert(!lw_arena_guard(test_arena, ask_too_much, &reached));
    ck_assert(!reached);
}

static void append_first_digit(void *number)
{
    *(int *)number = 10 * *(int *)number + 1;
}

static void append_second_digit(void *number)
{
    *(int *)number = 10 * *(int *)number + 2;
}

START_TEST(deferred_calls_run_last_first)
{
    int number = 0;
    struct lw_arena *arena = lw_arena_create();
    lw_arena_defer(arena, append_first_digit, &number);
    lw_arena_defer(arena, append_second_digit, &number);
    lw_arena_destroy(arena);
    ck_assert_int_eq(number, 21);
}

START_TEST(names_survive_growth)
{
    static int objects[1000];
    struct lw_names names = {0};
    for (int i = 0; i < 1000; i++)
        ck_assert_ptr_null(
            lw_names_add(&names, test_arena, lw_arena_format(test_arena, "n%d", i), &objects[i]));
    ck_assert_ptr_eq(lw_names_find(&names, "n417"), &objects[417]);
    ck_assert_ptr_eq(lw_names_add(&names, test_arena, "n3", objects), &objects[3]);
    ck_assert_ptr_null(lw_names_find(&names, "n1000"));
}

START_TEST(spelling_counts_a_swap_once)
{
    struct lw_spelling spelling = {.typed = "uplaod"};
    lw_spelling_offer(&spelling, "Download");
    ck_assert(!lw_spelling_is_close(&spelling));
    lw_spelling_offer(&spelling, "Upload");
    ck_assert_str_eq(spelling.best, "Upload");
    ck_assert_uint_eq(spelling.typos, 1);
    ck_assert(lw_spelling_is_close(&spelling));
}

START_TEST(shapes_broadcast_as_in_numpy)
{
    struct lw_shape both;
    ck_assert(
        lw_shape_broadcast(&(struct lw_shape){3, {2, 1, 0}}, &(struct lw_shape){2, {5, 1}}, &both));
    struct lw_phrase phrase = lw_shape_phrase(&both);
    ck_assert_str_eq(phrase.text, "[2, 5, 0]");
    ck_assert(!lw_shape_broadcast(&(struct lw_shape){1, {2}}, &(struct lw_shape){1, {3}}, &both));
}

START_TEST(an_empty_axis_does_not_hide_an_overflow)
{
    ck_assert(lw_shape_fits(&(struct lw_shape){2, {1L << 31, 1L << 31}}, LW_U8));
    ck_assert(!lw_shape_fits(&(struct lw_shape){3, {0, 1L << 31, 1L << 31}}, LW_I16));
}

START_TEST(errno_gives_the_code)
{
    struct lw_error error;
    lw_error_set_errno(&error, ENOSPC, "cannot write '%s'", "y.npy");
    ck_assert_int_eq(error.code, 9);
    ck_assert_str_eq(error.message, "cannot write 'y.npy': No space left on device");
}

START_TEST(diagnostics_come_in_file_order_once)
{
    struct lw_diagnostics diagnostics = {.arena = test_arena};
    lw_diagnose(&diagnostics, (struct lw_position){"g.yaml", 10, 1, NULL, 0}, "late");
    lw_diagnose(&diagnostics, (struct lw_position){"g.yaml", 10, 1, NULL, 0}, "late");
    lw_diagnose(&diagnostics, (struct lw_position){"g.yaml", 9, 5, NULL, 0}, "early");
    lw_diagnose_note(&diagnostics, (struct lw_position){"g.yaml", 2, 3, NULL, 0}, "other side");
    lw_diagnose_fix(&diagnostics, "mend it");
    lw_diagnostics_sort(&diagnostics);

    char text[256] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    LW_EACH (diagnostic, diagnostics.list)
        lw_diagnostic_print(diagnostic, (struct lw_style){0}, stream);
    fclose(stream);
    ck_assert_str_eq(text, "g.yaml:9:5: error: early\ng.yaml:2:3: note: other side\n"
                           "  fix: mend it\ng.yaml:10:1: error: late\n");
}

struct tally {
    struct lw_pool *pool;
    atomic_int visits[500];
};

static void visit(void *context, size_t index)
{
    ((struct tally *)context)->visits[index]++;
}

static void visit_all(void *context, size_t index)
{
    (void)index;
    struct tally *tally = context;
    lw_pool_for(tally->pool, LW_COUNT(tally->visits), visit, tally);
}

START_TEST(nested_jobs_visit_each_index_once)
{
    struct lw_error error;
    struct tally tally = {.pool = lw_pool_create(3, &error)};
    struct lw_job job = {.run = visit_all, .context = &tally, .count = 20};
    lw_pool_post(tally.pool, &job);
    ck_assert(lw_pool_wait(tally.pool, &job, -1));
    for (size_t i = 0; i < LW_COUNT(tally.visits); i++)
        ck_assert_int_eq(tally.visits[i], 20);
    lw_pool_destroy(tally.pool);
}

struct blocked_read {
    struct lw_cancel cancel;
    int ends[2];
    bool had_data;
};

static void wait_for_data(void *context, size_t index)
{
    (void)index;
    struct blocked_read *blocked = context;
    blocked->had_data = lw_cancel_wait(&blocked->cancel, blocked->ends[0], LW_READABLE);
}

START_TEST(cancel_wakes_a_wait_on_a_pipe)
{
    struct lw_error error;
    struct blocked_read blocked = {.had_data = true};
    ck_assert(lw_cancel_open(&blocked.cancel, &error) && pipe(blocked.ends) == 0);
    struct lw_pool *pool = lw_pool_create(1, &error);
    struct lw_job job = {.run = wait_for_data, .context = &blocked, .count = 1};
    lw_pool_post(pool, &job);
    ck_assert(!lw_pool_wait(pool, &job, 1000000));
    lw_cancel_request(&blocked.cancel);
    ck_assert(lw_pool_wait(pool, &job, -1));
    ck_assert(!blocked.had_data);
    lw_pool_destroy(pool);
    lw_cancel_close(&blocked.cancel);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, failed_allocation_leaves_the_guard);
    tcase_add_test(tests, deferred_calls_run_last_first);
    tcase_add_test(tests, names_survive_growth);
    tcase_add_test(tests, spelling_counts_a_swap_once);
    tcase_add_test(tests, shapes_broadcast_as_in_numpy);
    tcase_add_test(tests, an_empty_axis_does_not_hide_an_overflow);
    tcase_add_test(tests, errno_gives_the_code);
    tcase_add_test(tests, diagnostics_come_in_file_order_once);
    tcase_add_test(tests, nested_jobs_visit_each_index_once);
    tcase_add_test(tests, cancel_wakes_a_wait_on_a_pipe);
}
