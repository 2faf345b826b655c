// The contracts of engine/os, which a port to another system must keep.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/path.h"
#include "os/process.h"
#include "os/resources.h"
#include "os/signals.h"
#include "os/text.h"
#include "os/thread.h"
#include "support/scratch.h"
#include "support/suite.h"

#define assert_fails(call, number)       \
    do {                                 \
        bool has_succeeded = (call);     \
        int cause = errno;               \
        ck_assert(!has_succeeded);       \
        ck_assert_int_eq(cause, number); \
    } while (false)

static bool put(int descriptor, const int64_t *position, const char *text)
{
    return lw_fd_write(descriptor, position, strlen(text), text, NULL, NULL) == strlen(text);
}

START_TEST(a_nameless_file_appears_only_when_linked)
{
    int file = lw_fd_open_nameless(".");
    struct lw_stat held;
    struct lw_stat named;
    ck_assert(put(file, NULL, "abc") && put(file, &(int64_t){1}, "X"));
    ck_assert(lw_fd_stat(file, &held) && held.is_deleted && held.size == 3);
    save_text("taken", "");
    assert_fails(lw_fd_link(file, "taken"), EEXIST);
    ck_assert(lw_fd_link(file, "new") && lw_path_stat("new", &named));
    ck_assert(lw_is_same_file(&held, &named) && !named.is_deleted);
    ck_assert(lw_path_stat("taken", &named) && !lw_is_same_file(&held, &named));
    ck_assert_str_eq(load_bytes("new", NULL), "aXc");
}

// Either signal would end the test.
START_TEST(a_failed_write_raises_no_signal)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && lw_fd_close(ends[0]));
    assert_fails(put(ends[1], NULL, "unheard"), EPIPE);

    enum {
        LIMIT = 1 << 20
    };
    ck_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    int file = lw_fd_open("limited", LW_OPEN_NEW);
    assert_fails(lw_fd_write(file, &(int64_t){LIMIT - 2}, 5, "abcde", NULL, NULL) != 2, EFBIG);
}

static bool drain(const void *context)
{
    static char bytes[1 << 16];
    return lw_fd_read(*(const int *)context, sizeof bytes, bytes) > 0;
}

START_TEST(a_write_to_a_full_pipe_asks_whether_to_go_on)
{
    static const char zeros[4 << 20];
    ck_assert(mkfifo("pipe", S_IRWXU) == 0);
    assert_fails(lw_fd_open("pipe", LW_OPEN_SEND) >= 0, ENXIO);
    int reader = lw_fd_open("pipe", LW_OPEN_READ);
    int writer = lw_fd_open("pipe", LW_OPEN_SEND);
    assert_fails(lw_fd_position(writer) >= 0, ESPIPE);
    assert_fails(lw_fd_write(writer, NULL, sizeof zeros, zeros, NULL, NULL) == sizeof zeros,
                 ECANCELED);
    ck_assert_int_eq(lw_fd_wait(writer, LW_WRITABLE, -1, 0), LW_WAIT_TIMED_OUT);
    ck_assert_int_eq(lw_fd_wait(reader, LW_READABLE, -1, INFINITY), LW_WAIT_READY);
    ck_assert_uint_eq(lw_fd_write(writer, NULL, sizeof zeros, zeros, drain, &reader), sizeof zeros);
}

START_TEST(a_wakeup_stays_raised)
{
    int wakeup = lw_wakeup_open();
    ck_assert_int_eq(lw_fd_wait(-1, LW_READABLE, wakeup, 0), LW_WAIT_TIMED_OUT);
    lw_wakeup_raise(wakeup);
    ck_assert_int_eq(lw_fd_wait(-1, LW_READABLE, wakeup, INFINITY), LW_WAIT_READY);
    ck_assert_int_eq(lw_fd_wait(-1, LW_READABLE, wakeup, 1e300), LW_WAIT_READY);
}

START_TEST(only_shared_locks_go_together)
{
    int files[] = {lw_fd_open("a", LW_OPEN_NEW), lw_fd_open("a", LW_OPEN_READ),
                   lw_fd_open("a", LW_OPEN_UPDATE)};
    ck_assert(lw_fd_try_lock(files[0], LW_LOCK_SHARED) && lw_fd_try_lock(files[1], LW_LOCK_SHARED));
    ck_assert(!lw_fd_try_lock(files[2], LW_LOCK_EXCLUSIVE));
    ck_assert(lw_fd_close(files[0]) && lw_fd_close(files[1]));
    ck_assert(lw_fd_try_lock(files[2], LW_LOCK_EXCLUSIVE));
}

START_TEST(links_are_followed_to_a_file_that_is_missing)
{
    char target[PATH_MAX];
    lw_path_make_folders("a/b/link");
    ck_assert(symlink("a/b/link", "first") == 0 && symlink("../new.csv", "a/b/link") == 0);
    ck_assert(lw_path_follow_links("first", target));
    ck_assert_str_eq(target, "a/b/../new.csv");
    ck_assert(!lw_path_exists("first") && lw_link_stat("first", &(struct lw_stat){0}));
    ck_assert(symlink("loop", "loop") == 0);
    assert_fails(lw_path_follow_links("loop", target), ELOOP);
    ck_assert(lw_path_may_write_or_create("a/new.csv"));
    assert_fails(lw_path_may_write_or_create("c/new.csv"), ENOENT);
}

START_TEST(a_path_has_a_folder_a_name_and_an_extension)
{
    char folder[PATH_MAX + 1];
    lw_path_folder("x.d/.hidden", folder);
    ck_assert_str_eq(folder, "x.d/.");
    ck_assert_str_eq(lw_path_name("x.d/.hidden"), ".hidden");
    ck_assert_str_eq(lw_path_extension("x.d/.hidden"), "");
    ck_assert_str_eq(lw_path_extension("a.tar.gz"), ".gz");
}

START_TEST(a_pattern_finds_files)
{
    save_text("a.npy", "");
    save_text("b.csv", "");
    save_text("c.wav", "");
    struct lw_glob found;
    ck_assert(lw_glob("*.{npy,csv}", &found));
    ck_assert_uint_eq(found.count, 2);
    lw_glob_free(&found);
    assert_fails(lw_glob("*.h5", &found), ENOENT);
    lw_glob_free(&found);
}

static int run_shell(char *script, double seconds, struct lw_child *child)
{
    const int streams[] = {LW_STDIN, lw_fd_open("output", LW_OPEN_OVERWRITE), LW_STDERR};
    char *arguments[] = {"sh", "-c", script, NULL};
    ck_assert_int_eq(lw_child_start(child, &(struct lw_command){arguments, "WORD=yes", streams}),
                     0);
    return lw_child_wait(child, seconds);
}

START_TEST(a_child_tells_how_it_ended)
{
    struct lw_child child;
    ck_assert(run_shell("echo $WORD", INFINITY, &child) == 0 && child.has_succeeded);
    ck_assert_str_eq(load_bytes("output", NULL), "yes\n");
    ck_assert(run_shell("exit 3", INFINITY, &child) == 0 && !child.has_succeeded && !child.crash);
    ck_assert(run_shell("kill -KILL $$", INFINITY, &child) == 0 && !child.has_succeeded);
    ck_assert_str_eq(child.crash, "Killed");
    ck_assert_int_eq(run_shell("exec sleep 1000", 0, &child), ETIMEDOUT);
}

START_TEST(a_decoder_stops_at_a_cut_or_a_bad_character)
{
    char bytes[] = {'\xb5', 0, 'V', 0, 0, '\xdc', 'x', 0};
    char text[8] = "";
    char *from = bytes;
    char *into = text;
    struct lw_decoder *decoder = lw_decoder_open("utf-16le");
    ck_assert(lw_decoder_convert(decoder, &from, 3, &into, sizeof text) && from == bytes + 2);
    ck_assert(!lw_decoder_convert(decoder, &from, 6, &into, 5) && from == bytes + 4);
    ck_assert_str_eq(text, "µV");
    lw_decoder_close(decoder);
    ck_assert_ptr_null(lw_decoder_open("no such encoding"));
}

START_TEST(a_regular_expression_gives_its_groups)
{
    struct lw_submatch parts[LW_MOST_SUBMATCHES];
    struct lw_regex *regex = lw_regex_compile("rate(:)? ([0-9]+)");
    ck_assert(lw_regex_search(regex, "# RATE 48", parts));
    ck_assert(parts[0].begin == 2 && parts[1].begin == -1);
    ck_assert(parts[2].begin == 7 && parts[2].end == 9);
    ck_assert(!lw_regex_search(regex, "rate high", parts));
    lw_regex_free(regex);
}

START_TEST(a_condition_gives_up_at_its_deadline)
{
    lw_mutex mutex = LW_MUTEX_INIT;
    lw_condition condition;
    lw_condition_init(&condition);
    lw_mutex_lock(&mutex);
    double deadline = lw_clock_seconds() + 1e-3;
    while (lw_condition_wait(&condition, &mutex, deadline))
        continue;
    ck_assert_double_ge(lw_clock_seconds() + 1e-6, deadline);
    lw_mutex_unlock(&mutex);
    lw_condition_destroy(&condition);
}

START_TEST(shares_of_the_cores_do_not_overlap)
{
    if (lw_core_count() < 2)
        return;
    struct lw_cores all = lw_thread_cores();
    lw_thread_share_cores(&all, 0, 2);
    struct lw_cores first = lw_thread_cores();
    lw_thread_set_cores(&all);
    lw_thread_share_cores(&all, 1, 2);
    struct lw_cores second = lw_thread_cores();
    for (size_t i = 0; i < LW_COUNT(all.bits); i++)
        ck_assert(!(first.bits[i] & second.bits[i]));
}

static void note_stop(void)
{
    put(lw_fd_open("noted", LW_OPEN_OVERWRITE), NULL, "stop");
}

static void note_fault(enum lw_fault fault)
{
    put(lw_fd_open("noted", LW_OPEN_OVERWRITE), NULL, fault == LW_FAULT_TRAP ? "trap" : "else");
}

static void expect_death(pid_t child, int number, const char *noted)
{
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == number);
    ck_assert_str_eq(load_bytes("noted", NULL), noted);
}

START_TEST(a_stop_signal_is_passed_on)
{
    pid_t child = fork();
    if (child == 0) {
        lw_catch_stop_signals(note_stop);
        raise(SIGTERM);
        lw_pass_on_stop_signal();
        _exit(0);
    }
    expect_death(child, SIGTERM, "stop");
}

START_TEST(a_fault_that_is_not_claimed_still_kills)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        lw_catch_faults(note_fault);
        lw_catch_faults(note_fault);
        raise(SIGTRAP);
        _exit(0);
    }
    expect_death(child, SIGTRAP, "trap");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_nameless_file_appears_only_when_linked);
    tcase_add_test(tests, a_failed_write_raises_no_signal);
    tcase_add_test(tests, a_write_to_a_full_pipe_asks_whether_to_go_on);
    tcase_add_test(tests, a_wakeup_stays_raised);
    tcase_add_test(tests, only_shared_locks_go_together);
    tcase_add_test(tests, links_are_followed_to_a_file_that_is_missing);
    tcase_add_test(tests, a_path_has_a_folder_a_name_and_an_extension);
    tcase_add_test(tests, a_pattern_finds_files);
    tcase_add_test(tests, a_child_tells_how_it_ended);
    tcase_add_test(tests, a_decoder_stops_at_a_cut_or_a_bad_character);
    tcase_add_test(tests, a_regular_expression_gives_its_groups);
    tcase_add_test(tests, a_condition_gives_up_at_its_deadline);
    tcase_add_test(tests, shares_of_the_cores_do_not_overlap);
    tcase_add_test(tests, a_stop_signal_is_passed_on);
    tcase_add_test(tests, a_fault_that_is_not_claimed_still_kills);
}
