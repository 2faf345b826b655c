// This program is linked as a build without libsndfile, libhdf5, libmatio, libpng and libtiff would
// be.
#include "api/runner.h"
#include "nodes/nodes.h"
#include "support/scratch.h"
#include "support/suite.h"

static const struct {
    const char *path, *package;
} formats[] = {
    {"y.wav", "libsndfile1-dev"},
    {"y.h5", "libhdf5-dev"},
    {"y.png", "libpng-dev"},
    {"y.tif", "libtiff-dev"},
};

static void listen(void *context, int32_t kind, const char *text)
{
    (void)kind;
    const char **said = context;
    *said = lw_arena_format(test_arena, "%s%s\n", *said, text);
}

static void assert_ends(const char *nodes, enum labwire_status status, const char *words)
{
    save_text("g.yaml", lw_arena_format(test_arena, "labwire: 1\nnodes:\n%s", nodes));
    const char *said = "";
    struct lw_cancel stop = {.wake = -1};
    struct lw_runner *run = lw_runner_create(&(struct lw_options){.graph = "g.yaml",
                                                                  .nodes = lw_standard_nodes(),
                                                                  .device = "test",
                                                                  .listen = listen,
                                                                  .context = &said},
                                             &stop);
    ck_assert_ptr_nonnull(run);
    ck_assert_int_eq(lw_runner_finish(run), status);
    lw_runner_destroy(run);
    assert_contains(said, words);
}

START_TEST(a_write_is_refused_with_the_package_to_install)
{
    static const char *const sources[] = {"Constant, value: [[1, 2]]",
                                          "Simulate, block: 4, rate: 8"};
    static const char *const keys[] = {"", ", exists: append", ", join: true"};
    save_text(formats[_i].path, "old");
    for (size_t source = 0; source < LW_COUNT(sources); source++)
        for (size_t key = 0; key < LW_COUNT(keys); key++)
            assert_ends(lw_arena_format(test_arena,
                                        "  x: {type: %s}\n  y: {type: Write, in: x, path: %s%s}\n",
                                        sources[source], formats[_i].path, keys[key]),
                        LABWIRE_REFUSED, formats[_i].package);
    ck_assert_str_eq(load_bytes(formats[_i].path, NULL), "old");
}

START_TEST(a_read_fails_with_the_package_to_install)
{
    save_text(formats[_i].path, "old");
    assert_ends(lw_arena_format(test_arena,
                                "  x: {type: Read, path: %s, block: 4}\n"
                                "  y: {type: Write, in: x, path: z.npy}\n",
                                formats[_i].path),
                LABWIRE_FAILED, formats[_i].package);
    ck_assert(!file_exists("z.npy"));
}

START_TEST(a_mat_file_needs_the_package_for_its_version)
{
    save_text("x.mat", _i ? "\x89HDF\r\n\x1A\n" : "MATLAB 5.0");
    assert_ends("  x: {type: Read, path: x.mat}\n", LABWIRE_FAILED,
                _i ? "libhdf5-dev" : "libmatio-dev");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_write_is_refused_with_the_package_to_install, 0,
                        LW_COUNT(formats));
    tcase_add_loop_test(tests, a_read_fails_with_the_package_to_install, 0, LW_COUNT(formats));
    tcase_add_loop_test(tests, a_mat_file_needs_the_package_for_its_version, 0, 2);
}
