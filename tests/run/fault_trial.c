#include "fault_trial.h"

#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/random.h"
#include "support/scratch.h"
#include "support/suite.h"

#define TEXT(...) lw_arena_format(test_arena, __VA_ARGS__)
#define OUTPUTS "[yz]*"

enum {
    GROUP = 8,
    MOST_FILES = 2 * MOST_OUTPUTS,
};

struct bytes {
    const char *at;
    size_t count;
};

struct trial {
    const struct subject *subject;
    bool plain;
    struct {
        const char *path;
        struct bytes bytes;
    } old[MOST_FILES];
    struct bytes right[MOST_OUTPUTS]; // decoded
};

// The report is spared the mishap, since it is the evidence. Before it is written, a run tells its
// errors or else that it is done.
static void listen(void *context, int32_t kind, const char *text)
{
    char *said = context;
    snprintf(said + strlen(said), BUFSIZ - strlen(said), "%s\n", text);
    if (strncmp(text, "running on ", strlen("running on ")) == 0)
        mishap_note_running();
    if (kind == LABWIRE_ERROR || strncmp(text, "done ", strlen("done ")) == 0)
        mishap_end();
}

labwire_graph open_on_test_device(const char *path)
{
    labwire_graph graph = 0;
    ck_assert_int_eq(labwire_open(path, &graph), LABWIRE_OK);
    ck_assert_int_eq(labwire_option(graph, "device", "test"), LABWIRE_OK);
    return graph;
}

static labwire_graph open_heard(const char *path, bool plain, char *said)
{
    labwire_graph graph = open_on_test_device(path);
    ck_assert_int_eq(labwire_option(graph, "plain", plain ? "true" : "false"), LABWIRE_OK);
    ck_assert_int_eq(labwire_listen(graph, listen, said), LABWIRE_OK);
    return graph;
}

enum labwire_status run_and_close(labwire_graph graph)
{
    int32_t status = labwire_run(graph);
    ck_assert_int_eq(labwire_close(graph), LABWIRE_OK);
    return (enum labwire_status)status;
}

static struct bytes load(const char *path)
{
    struct bytes bytes;
    bytes.at = load_bytes(path, &bytes.count);
    return bytes;
}

// The file's values, which must be read with no warning.
static struct bytes decode(const char *path)
{
    if (strstr(path, ".bin"))
        return load(path);
    char said[BUFSIZ] = "";
    save_text("decode.yaml", TEXT("labwire: 1\nnodes:\n  read: {type: Read, path: %s}\n"
                                  "  write: {type: Write, in: read, path: decoded.bin}\n",
                                  path));
    ck_assert_msg(run_and_close(open_heard("decode.yaml", false, said)) == LABWIRE_OK, "%s", said);
    ck_assert_msg(!strstr(said, "warning"), "%s", said);
    return load("decoded.bin");
}

static void save_graph(const struct subject *subject)
{
    float samples[(size_t)FRAMES * FRAME_BYTES / sizeof(float)];
    uint64_t seed = 1;
    for (size_t i = 0; i < LW_COUNT(samples); i++)
        samples[i] = (float)random_signed(&seed);
    save_bytes("x.bin", samples, sizeof samples);
    save_text(
        "g.yaml",
        TEXT("labwire: 1\nnodes: {\n"
             "  gpu: {type: InitDevice},\n"
             "  plan: {type: InitLibrary, device: gpu, %s},\n"
             "  memory: {type: Allocate, device: gpu, dtype: c64, shape: [4, 4], error: plan},\n"
             "  process: {type: Loop, error: memory, nodes: {\n"
             "    read: {type: Read, path: x.bin, %s},\n    %s}},\n"
             "  free: {type: Free, in: memory, error: process},\n"
             "  unplan: {type: ReleaseLibrary, in: plan, error: free},\n"
             "  close: {type: ReleaseDevice, in: gpu, error: unplan},\n  %s}\n",
             subject->library ? subject->library : "kind: blas",
             subject->read ? subject->read : "stored: c64, shape: [4, 4], frames: 1", subject->loop,
             subject->after ? subject->after : ""));
}

static void assert_planned(const char *words)
{
    char said[BUFSIZ] = "";
    labwire_graph graph = open_heard("g.yaml", false, said);
    ck_assert_int_eq(labwire_query(graph, "explain", NULL), LABWIRE_OK);
    assert_contains(said, words);
    labwire_close(graph);
}

// What a run leaves is the old file of one that appends. Any other's may be anything.
static void note_old_files(struct trial *trial)
{
    glob_t files;
    ck_assert_int_eq(glob(OUTPUTS, 0, NULL, &files), 0);
    ck_assert_uint_le(files.gl_pathc, MOST_FILES);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        trial->old[i].path = TEXT("%s", files.gl_pathv[i]);
        trial->old[i].bytes =
            trial->subject->appends ? load(trial->old[i].path) : (struct bytes){"old", 3};
    }
    globfree(&files);
}

struct trial *trial_prepare(const struct subject *subject, enum pace pace)
{
    struct trial *trial = LW_NEW(test_arena, struct trial);
    *trial = (struct trial){.subject = subject, .plain = pace == PACE_PLAIN};
    save_graph(subject);
    int block_bytes = subject->block_bytes ? subject->block_bytes : FRAME_BYTES;
    setenv("LABWIRE_TEST_AMPLE", TEXT("%d", pace == PACE_GROUPED ? GROUP * block_bytes : 1), 1);
    char said[BUFSIZ] = "";
    enum labwire_status status = run_and_close(open_heard("g.yaml", trial->plain, said));
    ck_assert_msg(status == LABWIRE_OK, "%s", said);
    if (subject->planned && pace == PACE_GROUPED)
        assert_planned(subject->planned);
    note_old_files(trial);
    ck_assert_int_eq(run_and_close(open_heard("g.yaml", trial->plain, said)), LABWIRE_OK);
    for (int i = 0; i < MOST_OUTPUTS && subject->outputs[i].path; i++)
        trial->right[i] = decode(subject->outputs[i].path);
    return trial;
}

static void restore_old_files(const struct trial *trial)
{
    glob_t files = {0};
    glob(OUTPUTS, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    for (int i = 0; i < MOST_FILES && trial->old[i].path; i++)
        save_bytes(trial->old[i].path, trial->old[i].bytes.at, trial->old[i].bytes.count);
    unlink("report.json");
}

static void assert_all_released(json_t *report)
{
    const char *key = NULL;
    json_t *value = NULL;
    ck_assert_uint_eq(json_object_size(json_object_get(report, "live")), 3);
    json_object_foreach(json_object_get(report, "live"), key, value)
        ck_assert_msg(json_integer_value(value) == 0, "%s are left", key);

    // The author's releases that had something to release are the last of these, in this order.
    static const char *const order[] = {"free", "unplan", "close"};
    size_t next = LW_COUNT(order);
    json_t *released = json_object_get(report, "released");
    for (size_t i = json_array_size(released); i-- > 0;) {
        const char *id = json_string_value(json_array_get(released, i));
        if (!strstr(id, "_release"))
            ck_assert_str_eq(id, next ? order[--next] : "nothing");
    }
}

// Gives the number of items.
static int assert_start_of(struct bytes got, struct bytes right, int items, const char *said)
{
    size_t item_bytes = right.count / (size_t)items;
    ck_assert_msg(got.count <= right.count && got.count % item_bytes == 0 &&
                      memcmp(got.at, right.at, got.count) == 0,
                  "its %zu bytes are not whole items from the start of the right %zu, after: %s",
                  got.count, right.count, said);
    return (int)(got.count / item_bytes);
}

// Of a pair, both files must be.
static bool is_untouched(const struct trial *trial, const char *path)
{
    for (int i = 0; i < MOST_FILES && trial->old[i].path; i++)
        if (trial->old[i].path[0] == path[0] && strcmp(load(trial->old[i].path).at, "old") != 0)
            return false;
    return true;
}

// It must be what a good run of so many iterations gives.
static void assert_total_so_far(const struct trial *trial, const char *partial, const char *said)
{
    char unheard[BUFSIZ] = "";
    struct bytes got = decode(partial);
    labwire_graph graph = open_heard("g.yaml", trial->plain, unheard);
    long iterations = strtol(strstr(said, "the total of") + strlen("the total of"), NULL, 10);
    ck_assert_int_eq(labwire_option(graph, "iterations", TEXT("%ld", iterations)), LABWIRE_OK);
    ck_assert_int_eq(run_and_close(graph), LABWIRE_OK);
    ck_assert_int_eq(assert_start_of(got, decode(trial->subject->outputs[0].path), 1, said), 1);
}

static void assert_nothing_lost(const struct trial *trial, int output, bool failed,
                                const char *said)
{
    const char *path = trial->subject->outputs[output].path;
    const char *partial = TEXT("%c.partial%s", path[0], path + 1);
    int items = trial->subject->outputs[output].items;
    struct bytes right = trial->right[output];
    ck_assert(!file_exists(TEXT("%c.partial-2%s", path[0], path + 1)));
    if (trial->subject->appends) {
        int added = assert_start_of(decode(path), right, 2 * items, said) - items;
        ck_assert_int_ge(added, failed ? 0 : items);
        if (added > 0 && added < items)
            assert_contains(said, TEXT("added %d iteration", added));
    } else if (!is_untouched(trial, path)) {
        ck_assert_int_eq(assert_start_of(decode(path), right, items, said), items);
        ck_assert(!file_exists(partial));
    } else if (file_exists(partial) && trial->subject->is_total && strstr(said, "the total of")) {
        assert_total_so_far(trial, partial, said);
    } else if (file_exists(partial)) {
        int kept = assert_start_of(decode(partial), right, items, said);
        if (!strstr(said, "no memory left"))
            assert_contains(
                said, TEXT("kept %d iteration%s in '%s'", kept, kept == 1 ? "" : "s", partial));
    }
    ck_assert_msg(failed || trial->subject->appends || !is_untouched(trial, path), "%s", said);
}

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

// A run that could not even start its threads has no report.
static void read_report(struct verdict *verdict, const char *said)
{
    json_t *report = json_load_file("report.json", 0, NULL);
    const char *source = said;
    verdict->code = report ? 0 : -1;
    if (report) {
        ck_assert_int_eq(
            json_unpack(report, "{s{siss}}", "error", "code", &verdict->code, "source", &source),
            0);
        assert_all_released(report);
    }
    verdict->source = TEXT("%s", source);
    json_decref(report);
}

struct verdict trial_run(const struct trial *trial, enum mishap mishap, int call)
{
    char said[BUFSIZ];
    snprintf(said, sizeof said, "mishap %d at call %d\n", mishap, call);
    restore_old_files(trial);
    int descriptors = count_descriptors();
    labwire_graph graph = open_heard("g.yaml", trial->plain, said);
    ck_assert_int_eq(labwire_option(graph, "report", "report.json"), LABWIRE_OK);
    mishap_arrange(mishap, call);
    struct verdict verdict = {.status = run_and_close(graph)};
    verdict.was_reached = mishap_end();
    unsetenv("LABWIRE_TEST_FAIL");

    ck_assert_int_eq(count_descriptors(), descriptors);
    ck_assert_msg(!strstr(said, "misuse"), "%s", said);
    read_report(&verdict, said);
    for (int i = 0; i < MOST_OUTPUTS && trial->subject->outputs[i].path; i++)
        assert_nothing_lost(trial, i, verdict.status != LABWIRE_OK, said);
    return verdict;
}
