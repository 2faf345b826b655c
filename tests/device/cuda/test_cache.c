// The cache of compiled kernels, with no GPU.
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <utime.h>

#include <cuda.h>

#include "base/host.h"
#include "device/cuda/compile.h"
#include "device/cuda/own_cache.h"
#include "support/scratch.h"

static const struct cuda_target target = {.architecture = 80, .toolkit = 12000};

static glob_t *entries(void)
{
    glob_t *found = LW_NEW(test_arena, glob_t);
    (void)glob("labwire/kernels/*", 0, NULL, found);
    return found;
}

static size_t count_entries(void)
{
    glob_t *found = entries();
    size_t count = found->gl_pathc;
    globfree(found);
    return count;
}

// Gives the entry's path.
static const char *store_alone(const char *key, const char *value)
{
    lw_cache_store(key, value, strlen(value) + 1);
    glob_t *found = entries();
    ck_assert_uint_eq(found->gl_pathc, 1);
    const char *path = lw_arena_format(test_arena, "%s", found->gl_pathv[0]);
    globfree(found);
    return path;
}

static bool holds(const char *key, const char *value)
{
    size_t bytes = 0;
    char *found = lw_cache_find(key, &bytes);
    if (!found)
        return false;
    ck_assert_uint_eq(bytes, strlen(value) + 1);
    ck_assert_str_eq(found, value);
    free(found);
    return true;
}

// Gives the entry's symbol.
static const char *compile(struct cuda_source source, struct cuda_target wanted)
{
    struct lw_error error = {0};
    struct cuda_binary binary;
    ck_assert_msg(cuda_compile(&source, wanted, &binary, &error), "%s", error.message);
    ck_assert_mem_eq(binary.code, "\177ELF", 4);
    const char *symbol = lw_arena_format(test_arena, "%s", binary.symbol);
    free(binary.code);
    return symbol;
}

static struct cuda_source source_of(const char *text, const char *entry)
{
    return (struct cuda_source){text, "k.cu", entry, strlen(text)};
}

START_TEST(a_damaged_entry_is_a_miss)
{
    const char *path = store_alone("key", "value");
    ck_assert(holds("key", "value"));
    size_t count = 0;
    char *bytes = load_bytes(path, &count);
    for (size_t i = 0; i < count; i++) {
        save_bytes(path, bytes, i);
        ck_assert(!holds("key", "value"));
        bytes[i] ^= 1;
        save_bytes(path, bytes, count);
        ck_assert(!holds("key", "value"));
        bytes[i] ^= 1;
    }
    save_bytes(path, bytes, count + 1);
    ck_assert(!holds("key", "value"));
    store_alone("key", "value");
    ck_assert(holds("key", "value"));
}

START_TEST(an_entry_under_the_name_of_another_is_a_miss)
{
    ck_assert_int_eq(rename(store_alone("one", "first"), "aside"), 0);
    ck_assert_int_eq(rename("aside", store_alone("two", "second")), 0);
    ck_assert(!holds("two", "second"));
}

START_TEST(an_entry_that_cannot_be_replaced_leaves_no_draft)
{
    const char *path = store_alone("key", "value");
    ck_assert_int_eq(unlink(path), 0);
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    store_alone("key", "value");
    ck_assert(!holds("key", "value"));
}

static void save_old_entry(const char *path, off_t bytes, time_t used)
{
    save_text(path, "");
    ck_assert_int_eq(truncate(path, bytes), 0);
    ck_assert_int_eq(utime(path, &(struct utimbuf){used, used}), 0);
}

START_TEST(what_was_used_longest_ago_makes_room)
{
    ck_assert_int_eq(utime(store_alone("old", "but used"), &(struct utimbuf){1, 1}), 0);
    save_old_entry("labwire/kernels/notes", LW_CACHE_BYTES, 1);
    save_old_entry("labwire/kernels/000000000000000a", LW_CACHE_BYTES / 2, 2);
    save_old_entry("labwire/kernels/000000000000000b", LW_CACHE_BYTES / 2, 3);
    ck_assert(holds("old", "but used"));
    lw_cache_store("new", "value", sizeof "value");
    ck_assert(holds("old", "but used") && holds("new", "value"));
    ck_assert(!file_exists("labwire/kernels/000000000000000a"));
    ck_assert(file_exists("labwire/kernels/000000000000000b"));
    ck_assert(file_exists("labwire/kernels/notes"));
}

START_TEST(kernels_compile_where_no_cache_can_be)
{
    save_text("labwire", "in the way");
    ck_assert_str_eq(compile(source_of("__global__ void f() {}", "f"), target), "_Z1fv");
}

START_TEST(the_home_folder_serves_for_a_relative_one)
{
    char folder[PATH_MAX];
    ck_assert_ptr_nonnull(getcwd(folder, sizeof folder));
    ck_assert_int_eq(setenv("HOME", folder, 1), 0);
    ck_assert_int_eq(setenv("XDG_CACHE_HOME", "relative", 1), 0);
    lw_cache_store("key", "value", sizeof "value");
    ck_assert(holds("key", "value"));
    ck_assert(file_exists(".cache/labwire/kernels") && !file_exists("relative"));
}

START_TEST(a_warm_cache_needs_no_compiler)
{
    struct cuda_source source = source_of("__global__ void f(int) {}", "f");
    struct lw_error error = {0};
    struct cuda_target chosen;
    pid_t child = check_fork();
    if (child == 0) {
        compile(source, target);
        ck_assert(cuda_choose_target(80, target.toolkit, &chosen, &error));
        _exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    const char *nvrtc = lw_arena_format(test_arena, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    ck_assert_str_eq(compile(source, target), "_Z1fi");
    ck_assert(cuda_find_compiler(&error) &&
              cuda_choose_target(80, target.toolkit, &chosen, &error));
    ck_assert_ptr_null(dlopen(nvrtc, RTLD_NOW | RTLD_NOLOAD));
    compile(source_of("__global__ void f() {}", "f"), target);
    ck_assert_ptr_nonnull(dlopen(nvrtc, RTLD_NOW | RTLD_NOLOAD));
}

START_TEST(whatever_decides_the_code_is_in_the_key)
{
    const char *text = "__global__ void f() {} __global__ void g() {}";
    compile(source_of(text, "f"), target);
    compile(source_of(text, "f"), target);
    ck_assert_uint_eq(count_entries(), 1);
    compile(source_of(text, "g"), target);
    compile(source_of("__global__ void f() {}", "f"), target);
    compile((struct cuda_source){.text = text}, target);
    compile(source_of(text, "f"), (struct cuda_target){86, target.toolkit, false});
    compile(source_of(text, "f"), (struct cuda_target){target.architecture, 12010, false});
    ck_assert_uint_eq(count_entries(), 6);
}

START_TEST(a_gpu_that_nvrtc_does_not_know_gets_ptx_unless_it_is_too_old)
{
    struct lw_error error = {0};
    struct cuda_target chosen;
    ck_assert(!cuda_choose_target(35, target.toolkit, &chosen, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "compute capability is 3.5"));
    ck_assert(cuda_choose_target(80, target.toolkit, &chosen, &error));
    ck_assert(chosen.architecture == 80 && !chosen.is_virtual);
    ck_assert(cuda_choose_target(990, target.toolkit, &chosen, &error));
    ck_assert(chosen.architecture >= 90 && chosen.is_virtual);
    ck_assert(cuda_choose_target(85, target.toolkit, &chosen, &error));
    ck_assert(chosen.architecture == 80 && chosen.is_virtual);

    struct cuda_source source = source_of("__global__ void f(int) {}", "f");
    struct cuda_binary binary;
    compile(source, target); // its machine code must not be taken for the PTX
    ck_assert_msg(cuda_compile(&source, chosen, &binary, &error), "%s", error.message);
    ck_assert_ptr_nonnull(strstr(binary.code, ".target sm_80"));
    ck_assert_str_eq(binary.symbol, "_Z1fi");
    free(binary.code);
}

START_TEST(a_changed_header_is_seen)
{
    struct cuda_source source = source_of("#include \"t.h\"\n__global__ void f(T) {}", "f");
    ck_assert_int_eq(mkdir("folder", S_IRWXU), 0);
    source.file = "folder/k.cu";
    save_text("folder/t.h", "typedef int T;");
    ck_assert_str_eq(compile(source, target), "_Z1fi");
    save_text("folder/t.h", "typedef float T;");
    ck_assert_str_eq(compile(source, target), "_Z1ff");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, use_own_cache, NULL);
    tcase_add_test(tests, a_damaged_entry_is_a_miss);
    tcase_add_test(tests, an_entry_under_the_name_of_another_is_a_miss);
    tcase_add_test(tests, an_entry_that_cannot_be_replaced_leaves_no_draft);
    tcase_add_test(tests, what_was_used_longest_ago_makes_room);
    tcase_add_test(tests, kernels_compile_where_no_cache_can_be);
    tcase_add_test(tests, the_home_folder_serves_for_a_relative_one);
    tcase_add_test(tests, a_warm_cache_needs_no_compiler);
    tcase_add_test(tests, whatever_decides_the_code_is_in_the_key);
    tcase_add_test(tests, a_gpu_that_nvrtc_does_not_know_gets_ptx_unless_it_is_too_old);
    tcase_add_test(tests, a_changed_header_is_seen);
}
