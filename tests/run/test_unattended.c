// The search of `labwire fit` against a made-up device, and the device_cache of --each.
#include "api/search.h"
#include "device/device.h"
#include "op/descriptor.h"
#include "support/suite.h"

struct model {
    int64_t equips, runs; // the largest values that do
    int64_t least_valid, most_valid;
    bool failure_spoils, reset_mends;

    bool is_spoilt;
    int resets, trials;
    int64_t proved;
};

static enum lw_verdict try_model(void *context, enum lw_trial trial, int64_t value)
{
    struct model *model = context;
    model->trials++;
    if (value < model->least_valid || (model->most_valid && value > model->most_valid))
        return LW_INVALID;
    if (model->is_spoilt && value == model->equips)
        return LW_TOO_LARGE;
    if (value > (trial == LW_TRY_RUNNING ? model->runs : model->equips))
        return LW_TOO_LARGE;
    model->is_spoilt |= model->failure_spoils && model->resets == 0 && value == model->equips;
    model->proved = trial == LW_TRY_RUNNING ? value : model->proved;
    return LW_FITS;
}

static bool reset_model(void *context)
{
    struct model *model = context;
    model->resets++;
    model->is_spoilt = !model->reset_mends;
    return true;
}

static enum lw_finding search(struct model *model, int64_t first, int64_t *value)
{
    return lw_search(&(struct lw_search){1, first, 1 << 20, try_model, reset_model, model}, value);
}

START_TEST(the_search_finds_and_proves_any_whole_number)
{
    const int64_t firsts[] = {1, 7, 1000, 1 << 20};
    for (int64_t best = 1; best < 1100; best++) {
        struct model model = {.equips = best + best % 3 * 5, .runs = best};
        int64_t value = 0;
        ck_assert_int_eq(search(&model, firsts[_i], &value), LW_FOUND);
        ck_assert(value == best && model.proved == best && model.resets == 0 && model.trials < 40);
    }
}
END_TEST

START_TEST(the_search_tells_invalid_values_from_large_ones)
{
    int64_t value = 0;
    struct model narrow = {100, 100, .least_valid = 90, .most_valid = 200};
    ck_assert(search(&narrow, 150, &value) == LW_FOUND && value == 100);
    ck_assert(search(&narrow, 90, &value) == LW_FOUND && value == 100);
    ck_assert(search(&narrow, 5, &value) == LW_ENDS_INVALID && value == 5);
    narrow.most_valid = 95;
    ck_assert(search(&narrow, 90, &value) == LW_ENDS_INVALID && value == 96);
    narrow.equips = 50;
    ck_assert(search(&narrow, 95, &value) == LW_NOTHING_FITS && value == 90);
}
END_TEST

START_TEST(a_size_that_stops_working_gets_one_reset)
{
    struct model model = {100, 100, .failure_spoils = true, .reset_mends = _i};
    int64_t value = 0;
    ck_assert_int_eq(search(&model, 1, &value), _i ? LW_FOUND : LW_DEVICE_SPOILT);
    ck_assert(value == 100 && model.resets == 1);
}
END_TEST

// x * factor, added to itself so often that a walk without sharing would never end.
static struct lw_op doubling_map(struct lw_arena *arena, uint64_t factor)
{
    struct lw_view view = lw_view_dense(LW_I32, &(struct lw_shape){1, {8}});
    const struct lw_expr *x =
        lw_expr_with(arena, LW_EXPR_MULTIPLY, lw_expr_input(arena, 0, LW_I32), factor);
    for (int i = 0; i < 60; i++)
        x = lw_expr_binary(arena, LW_EXPR_ADD, x, x);
    return (struct lw_op){LW_OP_MAP,       view,    lw_arena_copy(arena, &view, sizeof view), 1,
                          .iterations = 1, .map = x};
}

static bool are_equal(const struct lw_op *a, const struct lw_op *b)
{
    struct lw_op_clone *first = lw_op_clone(a);
    struct lw_op_clone *second = lw_op_clone(b);
    struct lw_op_clone *third = lw_op_clone(&second->op);
    bool equal = lw_op_clones_equal(first, third);
    lw_arena_destroy(first->arena);
    lw_arena_destroy(second->arena);
    lw_arena_destroy(third->arena);
    return equal;
}

START_TEST(ops_are_equal_by_meaning_and_not_by_address)
{
    struct lw_op op = doubling_map(test_arena, 3);
    struct lw_op twin = doubling_map(test_arena, 3);
    ck_assert(are_equal(&op, &twin));
    struct lw_op others[] = {doubling_map(test_arena, 5), op, op, op, twin};
    others[1].iterations = 2;
    others[2].in_place = true;
    others[3].fold.kind = LW_FOLD_SUM;
    ((struct lw_view *)others[4].inputs)->offset = 1;
    for (size_t i = 0; i < LW_COUNT(others); i++)
        ck_assert_msg(!are_equal(&op, &others[i]), "op %zu", i);
}
END_TEST

// Does what a run does. Gives the handle of its memory.
static const void *borrow(struct lw_device_cache *device_cache, uint64_t factor)
{
    struct lw_error error;
    struct lw_device_spec spec;
    struct lw_device_choice choice;
    struct lw_live live = {0};
    struct lw_device *device = NULL;
    struct lw_queue *queue = NULL;
    struct lw_prepared *prepared = NULL;
    struct lw_memory memory = {0};
    struct lw_op op = doubling_map(test_arena, factor);
    ck_assert_msg(lw_device_spec_parse("test", &spec, &error) &&
                      lw_device_choose(&(struct lw_device_needs){0}, &spec, 1, &choice, &error) &&
                      lw_device_open(device_cache, &choice, 0, &live, &device, &error) &&
                      lw_queue_create(device, &queue, &error) &&
                      lw_memory_alloc(device, LW_MEMORY_DEVICE, 32, &memory, &error) &&
                      lw_op_prepare(device, &op, queue, &prepared, &error),
                  "%s", error.message);
    const void *handle = memory.handle;
    lw_memory_free(device, &memory);
    lw_op_unprepare(device, prepared);
    lw_queue_destroy(device, queue);
    ck_assert(lw_device_close(device, &error));
    ck_assert(live.buffers == 0 && live.libraries == 0 && live.devices == 0);
    return handle;
}

START_TEST(a_depot_keeps_what_the_last_run_used)
{
    struct lw_device_cache device_cache = {0};
    const void *memory = borrow(&device_cache, 3);
    ck_assert_ptr_eq(borrow(&device_cache, 3), memory);
    ck_assert(device_cache.plans_made == 1 && device_cache.plans_reused == 1);
    borrow(&device_cache, 5);
    borrow(&device_cache, 3);
    ck_assert(device_cache.plans_made == 3 && device_cache.plans_reused == 1);
    struct lw_error error;
    ck_assert_msg(lw_device_cache_clear(&device_cache, &error), "%s", error.message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_finds_and_proves_any_whole_number, 0, 4);
    tcase_add_test(tests, the_search_tells_invalid_values_from_large_ones);
    tcase_add_loop_test(tests, a_size_that_stops_working_gets_one_reset, 0, 2);
    tcase_add_test(tests, ops_are_equal_by_meaning_and_not_by_address);
    tcase_add_test(tests, a_depot_keeps_what_the_last_run_used);
}
