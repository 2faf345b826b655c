// Finding modules, and the device that a spec asks for.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/cases.h"
#include "device/fixture.h"
#include "support/scratch.h"

// Makes the folders on the way too.
static void install(const char *from, const char *to)
{
    for (const char *end = strchr(to, '/'); end; end = strchr(end + 1, '/'))
        mkdir(lw_arena_string(test_arena, to, (size_t)(end - to)), S_IRWXU);
    size_t size = 0;
    const char *bytes = load_bytes(from, &size);
    save_bytes(to, bytes, size);
    ck_assert_int_eq(chmod(to, S_IRWXU), 0);
}

// Whether a copy of the probe finds the CPU module unaided. If not, `last_error` says why.
static bool finds_module(const char *copy)
{
    unsetenv("LABWIRE_MODULE_PATH");
    void *library = dlopen(copy, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    bool (*probe)(struct lw_error *) = dlsym(library, "probe");
    return probe(&last_error);
}

START_TEST(module_is_found_in_a_build_tree)
{
    install(PROBE, "build/probe.so");
    ck_assert(!finds_module("build/probe.so"));
    assert_contains(last_error.message, "libfftw3-dev");
    install(CPU_MODULE, "build/engine/device/cpu/labwire-cpu.so");
    must(finds_module("build/probe.so"));
}

START_TEST(module_is_found_in_a_moved_tree_and_through_a_link)
{
    install(PROBE, "old/lib/probe.so");
    install(CPU_MODULE, "old/lib/labwire/labwire-cpu.so");
    ck_assert_int_eq(rename("old", "new place"), 0);
    ck_assert_int_eq(symlink("new place/lib/probe.so", "link.so"), 0);
    must(finds_module(_i ? "./link.so" : "new place/lib/probe.so"));
}

START_TEST(module_path_is_searched_in_order)
{
    install(CPU_MODULE, "good/labwire-cpu.so");
    save_text("labwire-cpu.so", "not a library");
    setenv("LABWIRE_MODULE_PATH", "absent::good:.", 1);
    must(lw_backend_load("cpu", &last_error) != NULL);
    setenv("LABWIRE_MODULE_PATH", ".:good", 1);
    must_fail(lw_backend_load("cpu", &last_error), "cannot be loaded (./labwire-cpu.so");
}

START_TEST(device_is_chosen_by_index_name_or_uuid)
{
    static const struct {
        const char *spec;
        size_t index;
    } cases[] = {
        {"test", 0},          {"test:0", 0},
        {"TEST:1", 1},        {"test:device", 0},
        {"test:DEVICE b", 1}, {"test:TEST-00000000-0000-0000-0000-000000000002", 1},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        struct lw_device_choice choice;
        must(choose_device(cases[i].spec, &choice));
        ck_assert_str_eq(choice.backend_name, "test");
        ck_assert_uint_eq(choice.index, cases[i].index);
        ck_assert_str_eq(choice.passed_over, "");
    }
}

START_TEST(missing_device_lists_those_present)
{
    struct lw_device_choice choice;
    must_fail(choose_device("test:2", &choice), "test:0 (Test device A), test:1 (Test device B)");
    ck_assert_int_eq(last_error.code, LW_CODE_DEVICE);
    must_fail(choose_device("test:H100", &choice), "test:H100: no such device");
    must_fail(choose_device("cpu:1", &choice), "this machine has cpu:0");
}

START_TEST(later_spec_is_taken_with_the_reasons)
{
    const struct lw_device_spec specs[] = {{"test", "H100"}, {"test", "7"}, {"cpu", NULL}};
    struct lw_device_choice choice;
    must(lw_device_choose(&(struct lw_device_needs){0}, specs, LW_COUNT(specs), &choice,
                          &last_error));
    ck_assert_str_eq(choice.backend_name, "cpu");
    assert_contains(choice.passed_over, "test:H100: no such device");
    assert_contains(choice.passed_over, "; test:7: no such device");
}

START_TEST(auto_falls_back_to_the_cpu)
{
    install(CPU_MODULE, "only/labwire-cpu.so");
    setenv("LABWIRE_MODULE_PATH", "only", 1);
    struct lw_device_choice choice;
    must(choose_device("auto", &choice));
    ck_assert_str_eq(choice.backend_name, "cpu");
    assert_contains(choice.passed_over, "install the CUDA toolkit");
    ck_assert(choice.info.shares_host_memory);
    assert_contains(choice.info.libraries, "FFTW 3.");
    assert_contains(choice.info.libraries, ", built for OpenBLAS 0.");
}

void add_choice_tests(TCase *tests)
{
    tcase_add_test(tests, module_is_found_in_a_build_tree);
    tcase_add_loop_test(tests, module_is_found_in_a_moved_tree_and_through_a_link, 0, 2);
    tcase_add_test(tests, module_path_is_searched_in_order);
    tcase_add_test(tests, device_is_chosen_by_index_name_or_uuid);
    tcase_add_test(tests, missing_device_lists_those_present);
    tcase_add_test(tests, later_spec_is_taken_with_the_reasons);
    tcase_add_test(tests, auto_falls_back_to_the_cpu);
}
