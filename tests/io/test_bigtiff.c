// A stack that passes 4 GiB. Its early pages are holes in the file, so little is really written.
#include <fcntl.h>
#include <unistd.h>

#include "fixture.h"
#include "io/formats/tiff/internal.h"

enum {
    SIDE = 1024,
    PIXELS = SIDE * SIDE,
    VERSION_OFFSET = 2 + LW_HOST_IS_BIG_ENDIAN,
    CLASSIC_VERSION = 42,
    BIG_VERSION = 43,
};

static const struct lw_tiff_form form = {1, SIDE, SIDE, LW_I16};

static void lengthen(int descriptor, int64_t pages)
{
    for (int64_t page = 0; page < pages; page++) {
        uint8_t bytes[LW_TIFF_DIRECTORIES_BYTES];
        lw_tiff_encode_directories(&form, page, page == pages - 1, bytes);
        ck_assert_int_eq(
            pwrite(descriptor, bytes, sizeof bytes, lw_tiff_directories_start(&form, page)),
            sizeof bytes);
    }
    ck_assert_int_eq(ftruncate(descriptor, lw_tiff_page_start(&form, pages)), 0);
}

static int version_of(int descriptor)
{
    uint8_t version = 0;
    ck_assert_int_eq(pread(descriptor, &version, 1, VERSION_OFFSET), 1);
    return version;
}

static void assert_page(const struct lw_reader *reader, int64_t page, const int16_t *expected)
{
    int16_t *pixels = ramp(PIXELS + 1) + 1;
    size_t bytes = PIXELS * sizeof *pixels;
    assert_ok(reader->read(reader->state, page * (int64_t)bytes, bytes, pixels, &error));
    ck_assert_mem_eq(pixels, expected, bytes);
}

START_TEST(a_stack_becomes_bigtiff_when_it_must)
{
    int16_t *pixels = ramp(PIXELS);
    struct lw_writing *writing = plan_writing("y.tif", SHAPE(1, SIDE, SIDE), false);
    assert_ok(write_file(writing, 1, pixels));
    int64_t pages = UINT32_MAX / (lw_tiff_page_start(&form, 1) - lw_tiff_page_start(&form, 0)) - 1;
    int descriptor = open("y.tif", O_RDWR | O_CLOEXEC);
    lengthen(descriptor, pages);

    writing->destination.exists = LW_EXISTS_APPEND;
    for (int added = 1; added <= 3; added++) {
        assert_ok(write_file(writing, 1, pixels));
        ck_assert_int_eq(version_of(descriptor), added == 1 ? CLASSIC_VERSION : BIG_VERSION);
        const struct lw_reader *reader = open_reader("y.tif", NULL);
        assert_ok(reader);
        ck_assert_int_eq(reader->array.shape.extent[0], pages + added);
        assert_page(reader, 0, pixels);
        assert_page(reader, pages + added - 1, pixels);
    }
    close(descriptor);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stack_becomes_bigtiff_when_it_must);
}
