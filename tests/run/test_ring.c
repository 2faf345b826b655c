// The ring by itself: its policies, references and counts, in one thread and in many.
#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "../device/fixture.h"
#include "os/thread.h"
#include "run/ring.h"
#include "support/random.h"

enum {
    WORDS = 8, // in a block
    PRODUCERS = 3,
    CONSUMERS = 2,
    SENDS = 2000, // by each producer
    SEEDS = 4,
    POLICIES = LW_RING_LATEST + 1,
};

static const struct lw_wait no_wait;
static const struct lw_wait forever = {.deadline = INFINITY};

static struct lw_block *grow(struct lw_ring *ring, struct lw_device *device,
                             enum lw_memory_kind kind)
{
    struct lw_block *block = lw_ring_grow(ring, device, kind, WORDS * sizeof(int64_t), &last_error);
    must(block);
    return block;
}

static struct lw_ring *ring_of(enum lw_ring_policy policy, int64_t blocks)
{
    struct lw_ring *ring = lw_ring_create(policy);
    ck_assert_ptr_nonnull(ring);
    while (blocks-- > 0)
        lw_block_release(grow(ring, NULL, LW_MEMORY_PINNED));
    return ring;
}

static struct lw_block *take(struct lw_ring *ring, enum lw_ring_side side)
{
    struct lw_block *block = NULL;
    ck_assert_int_eq(lw_ring_take(ring, side, no_wait, &block), LW_RING_OK);
    ck_assert_int_eq(block->references, 1);
    return block;
}

static void assert_refused(struct lw_ring *ring, enum lw_ring_side side, enum lw_ring_status status)
{
    struct lw_block *block = &(struct lw_block){0};
    ck_assert_int_eq(lw_ring_take(ring, side, no_wait, &block), status);
    ck_assert_ptr_null(block);
}

static void send_all(struct lw_ring *ring, int64_t first, int64_t end)
{
    for (int64_t iteration = first; iteration < end; iteration++) {
        struct lw_block *block = take(ring, LW_PRODUCER);
        block->iteration = iteration;
        ck_assert(lw_block_send(block));
    }
}

static void receive_all(struct lw_ring *ring, int64_t first, int64_t end)
{
    for (int64_t iteration = first; iteration < end; iteration++) {
        struct lw_block *block = take(ring, LW_CONSUMER);
        ck_assert_int_eq(block->iteration, iteration);
        lw_block_release(block);
    }
}

static void assert_counts(struct lw_ring *ring, int64_t sent, int64_t dropped)
{
    ck_assert_int_eq(lw_ring_counts(ring).sent, sent);
    ck_assert_int_eq(lw_ring_counts(ring).dropped, dropped);
}

START_TEST(a_blocking_ring_holds_back_and_drops_nothing)
{
    struct lw_ring *ring = ring_of(LW_RING_BLOCK, 3);
    assert_refused(ring, LW_CONSUMER, LW_RING_TIMEOUT);
    send_all(ring, 0, 3);
    assert_refused(ring, LW_PRODUCER, LW_RING_TIMEOUT);
    receive_all(ring, 0, 1);
    send_all(ring, 3, 4);
    receive_all(ring, 1, 4);
    assert_counts(ring, 4, 0);
    lw_ring_destroy(ring);
}

START_TEST(drop_oldest_keeps_the_newest_blocks)
{
    struct lw_ring *ring = ring_of(LW_RING_DROP_OLDEST, 3);
    send_all(ring, 0, 10);
    assert_counts(ring, 10, 7);
    receive_all(ring, 7, 10);
    assert_refused(ring, LW_CONSUMER, LW_RING_TIMEOUT);
    lw_ring_destroy(ring);
}

START_TEST(latest_keeps_one_block_however_many_are_free)
{
    struct lw_ring *ring = ring_of(LW_RING_LATEST, 5);
    send_all(ring, 0, 3);
    assert_counts(ring, 3, 2);
    receive_all(ring, 2, 3);
    assert_refused(ring, LW_CONSUMER, LW_RING_TIMEOUT);
    lw_ring_destroy(ring);
}

START_TEST(no_policy_reuses_a_block_before_its_last_release)
{
    struct lw_ring *ring = ring_of(_i, 1);
    send_all(ring, 0, 1);
    struct lw_block *block = take(ring, LW_CONSUMER);
    lw_block_retain(block);
    for (int references = 2; references > 0; references--) {
        ck_assert_int_eq(block->references, references);
        assert_refused(ring, LW_PRODUCER, LW_RING_TIMEOUT);
        lw_block_release(block);
    }
    send_all(ring, 1, 2);
    assert_counts(ring, 2, 0);
    lw_ring_destroy(ring);
}

START_TEST(a_dropped_block_stays_with_a_producer_that_retained_it)
{
    struct lw_ring *ring = ring_of(LW_RING_DROP_OLDEST, 2);
    struct lw_block *kept = take(ring, LW_PRODUCER);
    lw_block_retain(kept);
    ck_assert(lw_block_send(kept));
    send_all(ring, 1, 3);
    assert_counts(ring, 3, 2);
    ck_assert_int_eq(kept->references, 1);
    ck_assert_int_eq(kept->iteration, 0);
    receive_all(ring, 2, 3);
    lw_block_release(kept);
    lw_ring_destroy(ring);
}

START_TEST(an_ended_ring_gives_what_is_queued_and_takes_no_more)
{
    struct lw_ring *ring = ring_of(_i, 3);
    send_all(ring, 0, 1);
    struct lw_block *late = take(ring, LW_PRODUCER);
    ck_assert(!lw_ring_counts(ring).has_ended);
    lw_ring_end(ring);
    ck_assert(lw_ring_counts(ring).has_ended);
    ck_assert(!lw_block_send(late));
    assert_refused(ring, LW_PRODUCER, LW_RING_ENDED);
    receive_all(ring, 0, 1);
    assert_refused(ring, LW_CONSUMER, LW_RING_ENDED);
    assert_counts(ring, 1, 0);
    lw_ring_destroy(ring);
}

START_TEST(a_lent_block_is_reclaimed_once_by_its_address)
{
    struct lw_ring *ring = ring_of(LW_RING_BLOCK, 3);
    struct lw_block *first = take(ring, LW_PRODUCER);
    lw_block_lend(first);
    lw_block_lend(take(ring, LW_PRODUCER));
    ck_assert_int_eq(lw_ring_counts(ring).lent, 2);
    ck_assert_ptr_null(lw_ring_reclaim(ring, (char *)first->memory.host + 1));
    ck_assert_ptr_eq(lw_ring_reclaim(ring, first->memory.host), first);
    ck_assert_ptr_null(lw_ring_reclaim(ring, first->memory.host));
    ck_assert_int_eq(lw_ring_counts(ring).lent, 1);
    lw_block_release(first);
    lw_ring_destroy(ring);
}

// A ring's blocks count against the limit, so another allocation shows how many it still has.
START_TEST(a_destroyed_ring_frees_all_but_the_blocks_that_are_held)
{
    size_t bytes = WORDS * sizeof(int64_t);
    struct fixture fixture;
    fixture_open(&fixture, "test", 4 * bytes);
    struct lw_ring *ring = ring_of(LW_RING_BLOCK, 0);
    struct lw_block *held = grow(ring, fixture.device, LW_MEMORY_DEVICE);
    lw_block_release(grow(ring, fixture.device, LW_MEMORY_DEVICE));
    lw_block_lend(grow(ring, fixture.device, LW_MEMORY_DEVICE));
    ck_assert(lw_block_send(grow(ring, fixture.device, LW_MEMORY_DEVICE)));
    must_fail(lw_ring_grow(ring, fixture.device, LW_MEMORY_DEVICE, 1, &last_error), "memory_limit");
    lw_ring_destroy(ring);

    struct lw_memory rest = fixture_alloc(&fixture, LW_MEMORY_DEVICE, 3 * bytes);
    struct lw_memory more;
    must_fail(lw_memory_alloc(fixture.device, LW_MEMORY_DEVICE, 1, &more, &last_error), "limit");
    lw_block_release(held);
    more = fixture_alloc(&fixture, LW_MEMORY_DEVICE, bytes);
    lw_memory_free(fixture.device, &more);
    lw_memory_free(fixture.device, &rest);
    fixture_close(&fixture);
}

START_TEST(a_block_of_any_kind_outlives_its_ring_and_its_run)
{
    static const int64_t words[WORDS] = {3, 1, 4, 1, 5, 9, 2, 6};
    struct fixture *fixture = malloc(sizeof *fixture);
    fixture_open(fixture, "test", 0);
    struct lw_ring *ring = ring_of(LW_RING_BLOCK, 0);
    struct lw_block *block = grow(ring, fixture->device, _i);
    ck_assert_int_eq(block->memory.kind, _i);
    fixture_write(fixture, &block->memory, words);
    ck_assert(lw_block_send(block));
    block = take(ring, LW_CONSUMER);
    lw_ring_destroy(ring);
    ck_assert_mem_eq(fixture_read(fixture, &block->memory), words, sizeof words);
    fixture_close(fixture);
    free(fixture);
    if (_i != LW_MEMORY_DEVICE)
        ck_assert_mem_eq(block->memory.host, words, sizeof words);
    lw_block_release(block);
}

// Block n of producer p is numbered n * PRODUCERS + p, in its iteration and in every word.
struct worker {
    pthread_t thread;
    struct lw_ring *ring;
    uint64_t random;
    int64_t number;
    int64_t faults;        // blocks that were refused, out of order or changed while they were held
    struct lw_block *kept; // by a consumer, until its next block
    bool seen[PRODUCERS * SENDS];
};

// Sleeps or spins, at random. NULL once the ring has ended.
static struct lw_block *await_block(struct worker *worker, enum lw_ring_side side)
{
    struct lw_wait wait = forever;
    wait.spin_until = random_below(&worker->random, 8) == 0 ? INFINITY : 0;
    if (random_below(&worker->random, 16) == 0)
        sched_yield();
    struct lw_block *block = NULL;
    lw_ring_take(worker->ring, side, wait, &block);
    return block;
}

static void *produce(void *context)
{
    struct worker *worker = context;
    for (int64_t n = 0; n < SENDS; n++) {
        struct lw_block *block = await_block(worker, LW_PRODUCER);
        block->iteration = n * PRODUCERS + worker->number;
        for (int i = 0; i < WORDS; i++)
            ((int64_t *)block->memory.host)[i] = block->iteration;
        worker->faults += !lw_block_send(block);
    }
    return NULL;
}

static bool is_intact(const struct lw_block *block, int64_t iteration)
{
    for (int i = 0; i < WORDS; i++)
        if (((const int64_t *)block->memory.host)[i] != iteration)
            return false;
    return true;
}

static void *consume(void *context)
{
    struct worker *worker = context;
    int64_t least[PRODUCERS] = {0};
    int64_t kept_iteration = 0;
    for (struct lw_block *block; (block = await_block(worker, LW_CONSUMER));) {
        int64_t iteration = block->iteration;
        worker->faults += iteration < least[iteration % PRODUCERS] || !is_intact(block, iteration);
        least[iteration % PRODUCERS] = iteration + 1;
        worker->seen[iteration] = true;
        if (random_below(&worker->random, 4) == 0) {
            worker->faults += worker->kept && !is_intact(worker->kept, kept_iteration);
            lw_block_release(worker->kept);
            lw_block_retain(worker->kept = block);
            kept_iteration = iteration;
        }
        lw_block_release(block);
    }
    return NULL;
}

static void *release_kept(void *context)
{
    lw_block_release(((struct worker *)context)->kept);
    return NULL;
}

static void start(struct worker *workers, int count, void *(*run)(void *context))
{
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(lw_thread_start(&workers[i].thread, run, &workers[i]), 0);
}

static void join(struct worker *workers, int count)
{
    for (int i = 0; i < count; i++) {
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
        ck_assert_int_eq(workers[i].faults, 0);
    }
}

START_TEST(each_block_of_many_producers_is_received_once_or_counted_as_dropped)
{
    enum lw_ring_policy policy = _i % POLICIES;
    uint64_t seed = (uint64_t)_i;
    struct lw_ring *ring = ring_of(policy, CONSUMERS + 1 + random_below(&seed, 6));
    static struct worker workers[PRODUCERS + CONSUMERS];
    struct worker *consumers = workers + PRODUCERS;
    for (int i = 0; i < PRODUCERS + CONSUMERS; i++)
        workers[i] = (struct worker){.ring = ring, .random = random_bits(&seed), .number = i};
    start(consumers, CONSUMERS, consume);
    start(workers, PRODUCERS, produce);
    join(workers, PRODUCERS);
    lw_ring_end(ring);
    join(consumers, CONSUMERS);

    int64_t missing = 0;
    int64_t repeated = 0;
    for (int iteration = 0; iteration < PRODUCERS * SENDS; iteration++) {
        int times = 0;
        for (int i = 0; i < CONSUMERS; i++)
            times += consumers[i].seen[iteration];
        missing += times == 0;
        repeated += times > 1;
    }
    ck_assert_int_eq(repeated, 0);
    ck_assert(missing == 0 || policy != LW_RING_BLOCK);
    assert_counts(ring, (int64_t)PRODUCERS * SENDS, missing);

    // The last releases race with the ring's destruction.
    start(consumers, CONSUMERS, release_kept);
    lw_ring_destroy(ring);
    join(consumers, CONSUMERS);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_blocking_ring_holds_back_and_drops_nothing);
    tcase_add_test(tests, drop_oldest_keeps_the_newest_blocks);
    tcase_add_test(tests, latest_keeps_one_block_however_many_are_free);
    tcase_add_loop_test(tests, no_policy_reuses_a_block_before_its_last_release, 0, POLICIES);
    tcase_add_test(tests, a_dropped_block_stays_with_a_producer_that_retained_it);
    tcase_add_loop_test(tests, an_ended_ring_gives_what_is_queued_and_takes_no_more, 0, POLICIES);
    tcase_add_test(tests, a_lent_block_is_reclaimed_once_by_its_address);
    tcase_add_test(tests, a_destroyed_ring_frees_all_but_the_blocks_that_are_held);
    tcase_add_loop_test(tests, a_block_of_any_kind_outlives_its_ring_and_its_run, LW_MEMORY_DEVICE,
                        LW_MEMORY_PINNED + 1);
    tcase_add_loop_test(tests, each_block_of_many_producers_is_received_once_or_counted_as_dropped,
                        0, POLICIES * SEEDS);
}
