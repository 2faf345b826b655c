#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

static void put_number(FILE *file, uint32_t number, int bytes)
{
    for (int i = 0; i < bytes; i++)
        fputc((int)(number >> 8 * i & 0xff), file);
}

// PCM at 8000 Hz as other programs save it, perhaps with a title before or after the samples.
struct wav {
    uint32_t channels, sample_bytes;
    const void *data;
    uint32_t data_bytes;
    bool before, after;
};

static void save_wav(struct wav wav)
{
    static const char note[] = "LIST\20\0\0\0INFOINAM\4\0\0\0abc";
    FILE *file = fopen("x.wav", "wb");
    uint32_t padded = wav.data_bytes + wav.data_bytes % 2;
    fputs("RIFF", file);
    put_number(file, 36 + padded + (wav.before + wav.after) * sizeof note, 4);
    fputs("WAVEfmt ", file);
    put_number(file, 16, 4);
    put_number(file, 1, 2);
    put_number(file, wav.channels, 2);
    put_number(file, 8000, 4);
    put_number(file, 8000 * wav.channels * wav.sample_bytes, 4);
    put_number(file, wav.channels * wav.sample_bytes, 2);
    put_number(file, 8 * wav.sample_bytes, 2);
    fwrite(note, sizeof note, wav.before, file);
    fputs("data", file);
    put_number(file, wav.data_bytes, 4);
    fwrite(wav.data, 1, wav.data_bytes, file);
    put_number(file, 0, (int)(padded - wav.data_bytes));
    fwrite(note, sizeof note, wav.after, file);
    fclose(file);
}

START_TEST(pcm_is_read_as_integers_with_its_scale_and_rate)
{
    save_wav((struct wav){.channels = 1, .sample_bytes = 1, "\x00\x80\xff", 3});
    assert_holds("x.wav", SHAPE(1, 3), (int16_t[]){-32768, 0, 32512});
    save_wav((struct wav){.channels = 2, .sample_bytes = 3, "\x00\x00\x80\x01\x00\x00", 6});
    assert_holds("x.wav", SHAPE(2, 1), (int32_t[]){INT32_MIN, 256});

    const struct lw_reader *reader = open_reader("x.wav", NULL);
    ck_assert(reader->array.dtype == LW_F32 && reader->storage.dtype == LW_I32);
    ck_assert_double_eq(reader->storage.full_scale, 2147483648.0);
    ck_assert_double_eq_tol(lw_array_rate(&reader->array), 8000, 1e-9);
}
END_TEST

START_TEST(any_range_of_samples_can_be_read)
{
    const int16_t *samples = ramp(12);
    save_wav((struct wav){.channels = 3, .sample_bytes = 2, samples, 24});
    const struct lw_reader *reader = open_reader("x.wav", NULL);
    for (int64_t first = 0; first < 12; first++) {
        for (size_t count = 1; count <= (size_t)(12 - first); count++) {
            int16_t into[12];
            assert_ok(reader->read(reader->state, 2 * first, 2 * count, into, &error));
            ck_assert_mem_eq(into, samples + first, 2 * count);
        }
    }
}
END_TEST

START_TEST(a_recording_cut_short_gives_its_whole_samples_and_a_warning)
{
    save_wav((struct wav){.channels = 2, .sample_bytes = 2, ramp(20), 40});
    ck_assert_int_eq(truncate("x.wav", 44 + 27), 0);
    const struct lw_reader *reader = open_reader("x.wav", NULL);
    const struct open_source *open =
        open_source(reader, (struct lw_block_keys){0}, (struct lw_stream_context){0});
    ck_assert_mem_eq(read_stored(reader), ramp(12), 24);
    ck_assert(open->source.leftover(open->state, 1, &error));
    assert_contains(error.message, "6 of the 10 samples");

    ck_assert_int_eq(truncate("x.wav", 30), 0);
    assert_fails(open_reader("x.wav", NULL), LW_CODE_FILE_IO, "'x.wav' is not a usable WAV file");
}
END_TEST

static bool append(int64_t count, const void *items)
{
    struct lw_writing *writing = plan_writing("x.wav", SHAPE(2, 1), true);
    writing->destination.exists = LW_EXISTS_APPEND;
    return write_file(writing, count, items);
}

START_TEST(append_continues_the_file_of_another_program)
{
    save_wav((struct wav){.channels = 2, .sample_bytes = 2, ramp(8), 16, .before = _i});
    assert_ok(append(3, ramp(14) + 8));
    assert_ok(append(1, ramp(16) + 14));
    assert_holds("x.wav", SHAPE(2, 8), ramp(16));
    size_t size;
    const char *bytes = load_bytes("x.wav", &size);
    ck_assert_int_eq(memmem(bytes, size, "abc", 3) != NULL, _i);
}
END_TEST

START_TEST(append_does_not_write_over_what_follows_the_samples)
{
    save_wav((struct wav){.channels = 2, .sample_bytes = 2, ramp(8), 16, .after = true});
    assert_fails(append(1, ramp(2)), LW_CODE_BAD_ARGUMENT, "after its samples");
    assert_holds("x.wav", SHAPE(2, 4), ramp(8));
}
END_TEST

START_TEST(an_odd_number_of_bytes_gains_no_sample)
{
    struct lw_writing *writing = plan_writing("x.wav", SHAPE(1, 1), true);
    writing->plan.storage.dtype = LW_U8;
    writing->destination.exists = LW_EXISTS_APPEND;
    assert_ok(write_file(writing, 1, "\x81"));
    assert_holds("x.wav", SHAPE(1, 1), (int16_t[]){256});
    assert_ok(write_file(writing, 2, "\x82\x83"));
    assert_holds("x.wav", SHAPE(1, 3), (int16_t[]){256, 512, 768});
}
END_TEST

// Lengthens the samples with a hole, which takes no room on the disk.
static void stretch(int64_t frames)
{
    size_t size;
    const char *bytes = load_bytes("x.wav", &size);
    long start = (const char *)memmem(bytes, size, "data", 4) - bytes + 8;
    FILE *file = fopen("x.wav", "r+b");
    fseek(file, 4, SEEK_SET);
    put_number(file, (uint32_t)(start - 8 + 4 * frames), 4);
    fseek(file, start - 4, SEEK_SET);
    put_number(file, (uint32_t)(4 * frames), 4);
    fclose(file);
    ck_assert_int_eq(truncate("x.wav", start + 4 * frames), 0);
}

static const int64_t FRAMES_IN_4_GIB = INT64_C(1) << 30;

START_TEST(our_file_becomes_rf64_as_it_passes_4_gib)
{
    assert_ok(append(1, ramp(2)));
    stretch(FRAMES_IN_4_GIB - 100);
    assert_ok(append(100, ramp(200)));
    assert_ok(append(1, ramp(202) + 200));
    const struct lw_reader *reader = open_reader("x.wav", NULL);
    ck_assert_int_eq(reader->array.shape.extent[1], FRAMES_IN_4_GIB + 1);
    ck_assert_ptr_null(reader->damage);
    int16_t last[202];
    assert_ok(reader->read(reader->state, 4 * (FRAMES_IN_4_GIB - 100), sizeof last, last, &error));
    ck_assert_mem_eq(last, ramp(202), sizeof last);
}
END_TEST

START_TEST(a_file_with_no_spare_chunk_cannot_pass_4_gib)
{
    save_wav((struct wav){.channels = 2, .sample_bytes = 2, ramp(2), 4});
    stretch(FRAMES_IN_4_GIB - 100);
    assert_fails(append(100, ramp(200)), LW_CODE_DISK_FULL, "4 GiB");
}
END_TEST

void add_tests(TCase *tests)
{
    if (!codec_for("x.wav", LW_TO_READ))
        skip_suite("this build has no libsndfile");
    tcase_add_test(tests, pcm_is_read_as_integers_with_its_scale_and_rate);
    tcase_add_test(tests, any_range_of_samples_can_be_read);
    tcase_add_test(tests, a_recording_cut_short_gives_its_whole_samples_and_a_warning);
    tcase_add_loop_test(tests, append_continues_the_file_of_another_program, 0, 2);
    tcase_add_test(tests, append_does_not_write_over_what_follows_the_samples);
    tcase_add_test(tests, an_odd_number_of_bytes_gains_no_sample);
    tcase_add_test(tests, our_file_becomes_rf64_as_it_passes_4_gib);
    tcase_add_test(tests, a_file_with_no_spare_chunk_cannot_pass_4_gib);
}
