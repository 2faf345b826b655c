#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "io/inspect.h"
#include "support/random.h"

#define PLAIN "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }\n"

// Six i16 follow the dictionary.
static void save_npy(int version, const char *dictionary)
{
    size_t start = version == 1 ? 10 : 12;
    size_t length = strlen(dictionary);
    char bytes[512] = "\x93NUMPY";
    bytes[6] = (char)version;
    bytes[8] = (char)length;
    memcpy(bytes + start, dictionary, length + 1);
    memcpy(bytes + start + length, ramp(6), 12);
    save_bytes("x.npy", bytes, start + length + 12);
}

static const char *const spellings[] = {
    PLAIN,
    "{\"shape\":(2,3),\"descr\":\"<i2\",\"fortran_order\":False}",
    "{ 'fortran_order' : False , 'shape' : ( 2L , 3L , ) , 'descr' : '<i2' }    \n",
};

START_TEST(headers_of_every_version_and_spelling_are_read)
{
    for (int version = 1; version <= 3; version++) {
        save_npy(version, spellings[_i]);
        assert_holds("x.npy", SHAPE(2, 3), ramp(6));
    }
}
END_TEST

static const struct {
    const char *dictionary;
    int code;
    const char *words;
} refused[] = {
    {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", 6, "Python objects"},
    {"{'descr': [('a', '<i2')], 'fortran_order': False, 'shape': (1,)}", 6, "structured"},
    {"{'descr': '<f2', 'fortran_order': False, 'shape': (1,)}", 6, "'<f2'"},
    {"{'descr': '<i2', 'fortran_order': False, 'shape': (7,)}", 4, "14 bytes, but only 12"},
    {"{'descr': '<i2', 'fortran_order': False, 'shape': (1,1,1,1,1,1,1,1,1)}", 6, "8 axes"},
    {"{'descr': '<i2', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", 6, "63 bits"},
    {"{'descr': '<i2', 'fortran_order': False, 'shape': (99999999999999999999,)}", 6, "damaged"},
    {"{'descr': '<i2', 'fortran_order': False, 'shape': (-1,)}", 6, "near byte 61"},
    {"{'descr': '<i2', 'descr': '<i2', 'shape': (1,)}", 6, "damaged"},
    {"{'descr': '<i2', 'shape': (1,)}", 6, "damaged"},
};

START_TEST(a_refusal_names_its_cause)
{
    save_npy(1, refused[_i].dictionary);
    assert_fails(open_reader("x.npy", NULL), refused[_i].code, refused[_i].words);
}
END_TEST

START_TEST(other_files_are_told_apart)
{
    save_npy(4, PLAIN);
    assert_fails(open_reader("x.npy", NULL), LW_CODE_FILE_IO, "version 4");
    save_text("x.npy", "PK\3\4 and the rest of an archive");
    assert_fails(open_reader("x.npy", NULL), LW_CODE_FILE_IO, "zip archive");
    save_text("x.npy", "1,2\n");
    assert_fails(open_reader("x.npy", NULL), LW_CODE_FILE_IO, "not an npy file");
}
END_TEST

START_TEST(a_file_cut_anywhere_is_called_short)
{
    save_npy(2, PLAIN);
    size_t size;
    load_bytes("x.npy", &size);
    while (size-- > 0) {
        ck_assert_int_eq(truncate("x.npy", (off_t)size), 0);
        assert_fails(open_reader("x.npy", NULL), LW_CODE_END_OF_FILE, "cut short");
    }
}
END_TEST

START_TEST(a_mutated_header_is_refused_or_promises_only_what_is_there)
{
    save_npy(1, PLAIN);
    size_t size;
    const char *original = load_bytes("x.npy", &size);
    uint64_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        static const char syntax[] = "'\"(),:{}[] 019L\xff";
        char *bytes = lw_arena_copy(test_arena, original, size);
        bytes[random_below(&seed, (int64_t)size)] = syntax[random_below(&seed, sizeof syntax)];
        save_bytes("x.npy", bytes, size);
        const struct lw_reader *reader = open_reader("x.npy", NULL);
        if (reader)
            read_stored(reader);
        else
            assert_contains(error.message, "'x.npy'");
    }
}
END_TEST

START_TEST(a_description_is_what_a_read_would_give)
{
    struct lw_array array;
    save_npy(1, PLAIN);
    assert_ok(lw_describe_file(test_arena, "x.npy", &array, &error));
    assert_contains(lw_array_phrase(&array).text, "i16 [2, 3]");
    assert_fails(lw_describe_file(test_arena, "y.npy", &array, &error), LW_CODE_FILE_NOT_FOUND,
                 "'y.npy'");
    assert_fails(lw_describe_file(test_arena, "x.npz", &array, &error), LW_CODE_BAD_ARGUMENT,
                 "not supported");
}
END_TEST

static bool append(struct lw_shape item, bool joined)
{
    struct lw_writing *writing = plan_writing("x.npy", item, joined);
    writing->destination.exists = LW_EXISTS_APPEND;
    return write_file(writing, 1, ramp(100) + 6);
}

START_TEST(append_refuses_what_would_spoil_the_file)
{
    save_npy(1, PLAIN);
    assert_fails(append(SHAPE(1, 4), false), LW_CODE_BAD_ARGUMENT, "i16 [1, 4] to the i16 [2, 3]");
    assert_fails(append(SHAPE(2, 1), true), LW_CODE_BAD_ARGUMENT, "Fortran order");
    assert_fails(append(SHAPE(8, 3), false), LW_CODE_FILE_IO, "no room for the shape [10, 3]");
    assert_holds("x.npy", SHAPE(2, 3), ramp(6));

    save_npy(1, "{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }\n");
    assert_fails(append(SHAPE(1, 3), false), LW_CODE_BAD_ARGUMENT, "dtypes differ");
    save_npy(1, "{'descr': '>i2', 'fortran_order': False, 'shape': (2, 3), }\n");
    assert_fails(append(SHAPE(1, 3), false), LW_CODE_BAD_ARGUMENT, "byte order");
}
END_TEST

static void add_bytes(const char *text)
{
    FILE *file = fopen("x.npy", "ab");
    fputs(text, file);
    fclose(file);
}

START_TEST(append_replaces_an_unfinished_item_but_no_second_array)
{
    save_npy(1, PLAIN);
    add_bytes("the start of an item");
    assert_ok(append(SHAPE(1, 3), false));
    assert_holds("x.npy", SHAPE(3, 3), ramp(9));
    add_bytes("\x93NUMPY and so on");
    assert_fails(append(SHAPE(1, 3), false), LW_CODE_BAD_ARGUMENT, "another array");
}
END_TEST

void add_npy_tests(TCase *tests)
{
    tcase_add_loop_test(tests, headers_of_every_version_and_spelling_are_read, 0,
                        LW_COUNT(spellings));
    tcase_add_loop_test(tests, a_refusal_names_its_cause, 0, LW_COUNT(refused));
    tcase_add_test(tests, other_files_are_told_apart);
    tcase_add_test(tests, a_file_cut_anywhere_is_called_short);
    tcase_add_test(tests, a_mutated_header_is_refused_or_promises_only_what_is_there);
    tcase_add_test(tests, a_description_is_what_a_read_would_give);
    tcase_add_test(tests, append_refuses_what_would_spoil_the_file);
    tcase_add_test(tests, append_replaces_an_unfinished_item_but_no_second_array);
}
