#include "io/formats/matlab/internal.h"

#include <inttypes.h>
#include <matio.h>
#include <string.h>
#include <zlib.h>

#include "io/formats/format.h"

enum {
    HEADER_BYTES = 128,
    VERSION_AT = 124,
    TAG_BYTES = 8,
    BUFFER_BYTES = 16 * 1024,
    MOST_DEPTH = 64,
    MOST_AXES = 64,
    LONGEST_NAME = 4096,
};

// The bytes of one variable, inflated if it is compressed. After a fault all reads give zeros.
struct stream {
    const struct lw_mat_place *place;
    int64_t position; // in the file
    int64_t done;     // bytes taken so far
    const char *fault;
    bool is_compressed, has_ended;
    bool is_lazy; // it may stop before the numbers of an outermost array
    bool has_rare_types;
    struct lw_file *mended; // the file in which to replace rare types, or NULL
    z_stream zlib;
    unsigned char input[BUFFER_BYTES];
};

static bool require(struct stream *stream, bool met, const char *fault)
{
    if (!met && !stream->fault)
        stream->fault = fault;
    return !stream->fault;
}

static bool fetch(struct stream *stream, int64_t bytes, void *into)
{
    struct lw_error error;
    if (require(stream, bytes <= stream->place->end - stream->position, "it is cut short") && into)
        require(stream,
                lw_file_read(stream->place->file, stream->position, (size_t)bytes, into, &error),
                "its bytes cannot be read");
    stream->position += stream->fault ? 0 : bytes;
    return !stream->fault;
}

// Returns the number of bytes that were inflated.
static int64_t inflate_some(struct stream *stream, int64_t bytes, void *into)
{
    z_stream *zlib = &stream->zlib;
    zlib->next_out = into;
    zlib->avail_out = (uInt)bytes;
    while (zlib->avail_out > 0 && !stream->has_ended && !stream->fault) {
        int64_t more = MIN(BUFFER_BYTES, stream->place->end - stream->position);
        if (zlib->avail_in == 0 && fetch(stream, more, stream->input)) {
            zlib->next_in = stream->input;
            zlib->avail_in = (uInt)more;
        }
        int status = inflate(zlib, Z_NO_FLUSH);
        stream->has_ended = status == Z_STREAM_END;
        require(stream, status == Z_OK || stream->has_ended, "its compressed data is corrupt");
    }
    zlib->next_out = NULL;
    return bytes - zlib->avail_out;
}

// Skips the bytes if `into` is NULL.
static void take(struct stream *stream, int64_t bytes, void *into)
{
    unsigned char unwanted[BUFFER_BYTES];
    stream->done += bytes;
    if (!stream->is_compressed)
        fetch(stream, bytes, into);
    for (; stream->is_compressed && bytes > 0 && !stream->fault; bytes -= BUFFER_BYTES) {
        int64_t some = MIN(bytes, BUFFER_BYTES);
        require(stream, inflate_some(stream, some, into ? into : unwanted) == some,
                "it is cut short");
    }
}

static uint32_t take_word(struct stream *stream)
{
    uint32_t word = 0;
    take(stream, sizeof word, &word);
    return stream->fault ? 0 : stream->place->swapped ? bswap_32(word) : word;
}

struct element {
    uint32_t type;
    int64_t bytes;
    int64_t end; // with its padding, as the stream counts
};

// An element of up to four bytes may have its size and its type in one word.
static struct element open_element(struct stream *stream, int64_t limit)
{
    uint32_t word = take_word(stream);
    bool is_small = word > UINT16_MAX;
    struct element element = {word & UINT16_MAX, is_small ? word >> 16 : take_word(stream), 0};
    element.end = MIN(roundup(stream->done + element.bytes, TAG_BYTES), limit);
    require(stream, stream->done + element.bytes <= limit && !(is_small && element.bytes > 4),
            "a part claims more bytes than there are");
    return element;
}

static void close_element(struct stream *stream, struct element element)
{
    if (require(stream, stream->done <= element.end, "a part is too small for what it holds"))
        take(stream, element.end - stream->done, NULL);
}

// Some programs write sizes as unsigned and names as UTF-8. The library misreads those types,
// though it takes the same bytes under the usual ones.
static struct element open_as(struct stream *stream, int64_t limit, uint8_t usual, uint8_t rare)
{
    int64_t type_at = stream->position + (stream->place->swapped != LW_HOST_IS_BIG_ENDIAN ? 3 : 0);
    struct element element = open_element(stream, limit);
    struct lw_error error;
    if (element.type != rare)
        return element;
    element.type = usual;
    stream->has_rare_types = true;
    require(stream, !stream->mended || lw_file_write(stream->mended, type_at, 1, &usual, &error),
            "its copy cannot be written");
    return element;
}

// Returns the count of the array's elements.
static int64_t check_shape(struct stream *stream, int64_t limit)
{
    struct element shape = open_as(stream, limit, MAT_T_INT32, MAT_T_UINT32);
    int64_t count = 1;
    require(stream,
            shape.type == MAT_T_INT32 && shape.bytes % 4 == 0 && shape.bytes >= 8 &&
                shape.bytes / 4 <= MOST_AXES,
            "an array has no shape");
    for (int64_t axis = 0; axis < shape.bytes / 4 && !stream->fault; axis++) {
        uint32_t extent = take_word(stream);
        require(stream, extent <= INT32_MAX && !__builtin_mul_overflow(count, extent, &count),
                "an array has an impossible shape");
    }
    close_element(stream, shape);
    return count;
}

// Returns the text's length.
static int64_t check_text(struct stream *stream, int64_t limit)
{
    struct element text = open_as(stream, limit, MAT_T_INT8, MAT_T_UTF8);
    require(stream, text.type == MAT_T_INT8, "a name is no text");
    close_element(stream, text);
    return text.bytes;
}

static int64_t count_fields(struct stream *stream, int64_t limit)
{
    struct element size = open_as(stream, limit, MAT_T_INT32, MAT_T_UINT32);
    uint32_t longest = take_word(stream);
    bool is_small = stream->done == size.end;
    close_element(stream, size);
    int64_t bytes = check_text(stream, limit);
    bool fits = size.type == MAT_T_INT32 && is_small && size.bytes == 4 && longest > 0 &&
                longest <= LONGEST_NAME && bytes % longest == 0;
    require(stream, fits, "a struct's names do not fit their list");
    return fits ? bytes / longest : 0;
}

// A negative `count` accepts any count.
static struct element open_numbers(struct stream *stream, int64_t limit, int64_t count)
{
    struct element numbers = open_element(stream, limit);
    int64_t size = numbers.type <= MAT_T_UINT64 ? (int64_t)Mat_SizeOf(numbers.type) : 0;
    require(stream,
            size > 0 && numbers.bytes % size == 0 && (count < 0 || numbers.bytes / size == count),
            "an array's numbers do not fill its shape");
    return numbers;
}

// Checks the rows, the columns' starts and the values. MATLAB tags logical bytes as doubles.
static void check_sparse(struct stream *stream, int64_t limit, uint32_t flags)
{
    for (int i = 0; i < (flags & MAT_F_COMPLEX ? 4 : 3); i++) {
        bool is_logical = i == 2 && flags & MAT_F_LOGICAL;
        struct element part =
            is_logical ? open_element(stream, limit) : open_numbers(stream, limit, -1);
        require(stream, i >= 2 || part.type == MAT_T_INT32 || part.type == MAT_T_UINT32,
                "a sparse matrix has no indices");
        require(stream, !is_logical || part.type == MAT_T_DOUBLE || part.type == MAT_T_UINT8,
                "a logical matrix has other numbers");
        close_element(stream, part);
    }
}

// False if the check has stopped before the numbers.
static bool check_array(struct stream *stream, struct element array, int depth);

static void check_members(struct stream *stream, int64_t limit, int64_t count, int64_t fields,
                          int depth)
{
    require(stream, depth < MOST_DEPTH, "it is nested over 64 deep");
    for (int64_t i = 0; fields > 0 && i / fields < count && !stream->fault; i++) {
        struct element member = open_element(stream, limit);
        check_array(stream, member, depth + 1);
        close_element(stream, member);
    }
}

static bool check_array(struct stream *stream, struct element array, int depth)
{
    if (!require(stream, array.type == MAT_T_MATRIX && (array.bytes > 0 || depth > 0),
                 "no array starts where one should") ||
        array.bytes == 0)
        return true;
    struct element head = open_element(stream, array.end);
    uint32_t flags = take_word(stream);
    uint32_t class = flags & UINT8_MAX;
    require(stream, head.type == MAT_T_UINT32 && head.bytes == 8 && class <= MAT_C_OPAQUE,
            "an array has no class");
    close_element(stream, head);
    int64_t count = class == MAT_C_OPAQUE ? 0 : check_shape(stream, array.end);
    check_text(stream, array.end);
    if (class == MAT_C_CELL || class == MAT_C_FUNCTION || class == MAT_C_STRUCT) {
        check_members(stream, array.end, count,
                      class == MAT_C_STRUCT ? count_fields(stream, array.end) : 1, depth);
    } else if (class == MAT_C_CHAR) {
        close_element(stream, open_element(stream, array.end));
    } else if (class == MAT_C_SPARSE) {
        check_sparse(stream, array.end, flags);
    } else if (class >= MAT_C_DOUBLE && class <= MAT_C_UINT64) {
        struct element real = open_numbers(stream, array.end, count);
        if (depth == 0 && stream->is_lazy)
            return false;
        close_element(stream, real);
        if (flags & MAT_F_COMPLEX)
            close_element(stream, open_numbers(stream, array.end, count));
    }
    return true;
}

static void start_inflating(struct stream *stream)
{
    stream->is_compressed = true;
    stream->done = 0;
    require(stream, inflateInit(&stream->zlib) == Z_OK, "there is no memory to inflate it");
}

// The checksum is compared at the end of the compressed data.
static bool check_compressed(struct stream *stream)
{
    unsigned char unwanted[BUFFER_BYTES];
    int64_t most = (stream->place->end - stream->position) * LW_DEFLATE_BEST_RATIO;
    start_inflating(stream);
    bool is_whole = check_array(stream, open_element(stream, most), 0);
    while (is_whole && !stream->has_ended && !stream->fault)
        inflate_some(stream, sizeof unwanted, unwanted);
    inflateEnd(&stream->zlib);
    return is_whole;
}

static void check_version_5(struct stream *stream, struct lw_mat_place *place, bool is_lazy)
{
    struct element variable = {.type = take_word(stream)};
    variable.bytes = take_word(stream);
    variable.end = TAG_BYTES + variable.bytes;
    if (!require(stream, variable.end <= place->end - place->start, "it is cut short"))
        return;
    place->end = place->start + variable.end;
    stream->is_lazy = is_lazy && variable.type == MAT_T_COMPRESSED;
    place->is_checked = variable.type == MAT_T_COMPRESSED ? check_compressed(stream)
                                                          : check_array(stream, variable, 0);
}

// The type's decimal digits are the byte order, 0, the precision, and full, text or sparse.
static bool is_version_4_type(uint32_t type, bool swapped)
{
    return type / 1000 == (swapped != LW_HOST_IS_BIG_ENDIAN) && type % 1000 < 60 && type % 10 < 3;
}

static void check_version_4(struct stream *stream, struct lw_mat_place *place)
{
    static const int sizes[] = {8, 4, 4, 2, 2, 1};
    uint32_t type = take_word(stream);
    uint32_t rows = take_word(stream);
    uint32_t columns = take_word(stream);
    uint32_t is_complex = take_word(stream);
    uint32_t name_bytes = take_word(stream);
    if (!require(stream,
                 is_version_4_type(type, place->swapped) && MAX(rows, columns) <= INT32_MAX &&
                     is_complex <= 1 && name_bytes > 0 && name_bytes <= LONGEST_NAME,
                 "no array starts where one should") ||
        !require(stream, (int64_t)rows * columns <= place->file->size, "it is cut short"))
        return;
    take(stream, name_bytes + (int64_t)rows * columns * sizes[type / 10 % 10] * (1 + is_complex),
         NULL);
    place->end = stream->position;
    place->is_checked = true;
}

static bool is_sound(const struct stream *stream, struct lw_error *error)
{
    return !stream->fault ||
           lw_fail(error, LW_CODE_FILE_IO, "%s is damaged in its variable at byte %" PRId64 ": %s",
                   stream->place->file->name, stream->place->start, stream->fault);
}

static bool check_variable(struct lw_mat_place *place, bool is_lazy, struct lw_error *error)
{
    struct stream stream = {.place = place, .position = place->start};
    place->end = place->file->size;
    if (place->is_version_4)
        check_version_4(&stream, place);
    else
        check_version_5(&stream, place, is_lazy);
    place->is_checked &= !stream.fault;
    place->has_rare_types = stream.has_rare_types;
    return is_sound(&stream, error);
}

bool lw_mat_check_next(struct lw_mat_place *place, struct lw_error *error)
{
    place->start = place->end;
    return check_variable(place, true, error);
}

bool lw_mat_check_rest(struct lw_mat_place *place, struct lw_error *error)
{
    return place->is_checked || check_variable(place, false, error);
}

static bool append(struct stream *stream, int64_t bytes, struct lw_file *copy,
                   struct lw_error *error)
{
    unsigned char buffer[BUFFER_BYTES];
    for (; bytes > 0; bytes -= BUFFER_BYTES) {
        int64_t some = MIN(bytes, BUFFER_BYTES);
        take(stream, some, buffer);
        if (!is_sound(stream, error) ||
            !lw_file_write(copy, copy->size, (size_t)some, buffer, error))
            return false;
    }
    return true;
}

static bool append_inflated(const struct lw_mat_place *place, struct lw_file *copy,
                            struct lw_error *error)
{
    struct stream stream = {.place = place, .position = place->start};
    bool is_compressed = take_word(&stream) == MAT_T_COMPRESSED;
    stream.position = place->start + (is_compressed ? TAG_BYTES : 0);
    if (is_compressed)
        start_inflating(&stream);
    uint32_t tag[2] = {0};
    take(&stream, sizeof tag, tag);
    bool copied = is_sound(&stream, error) &&
                  lw_file_write(copy, copy->size, sizeof tag, tag, error) &&
                  append(&stream, place->swapped ? bswap_32(tag[1]) : tag[1], copy, error);
    if (is_compressed)
        inflateEnd(&stream.zlib);
    return copied;
}

bool lw_mat_copy_mended(struct lw_mat_place *place, struct lw_file *copy, struct lw_error *error)
{
    int64_t start = MAX(copy->size, HEADER_BYTES);
    if (!lw_mat_check_rest(place, error) ||
        !append(&(struct stream){.place = place}, start - copy->size, copy, error) ||
        !append_inflated(place, copy, error))
        return false;
    struct lw_mat_place twin = {copy, .swapped = place->swapped, .start = start, .end = copy->size};
    struct stream stream = {.place = &twin, .position = start, .mended = copy};
    check_version_5(&stream, &twin, false);
    return is_sound(&stream, error);
}

// Version 4 has no header. The later ones end theirs with a version and the letters MI.
bool lw_mat_check_header(const struct lw_file *file, struct lw_mat_place *place,
                         struct lw_error *error)
{
    static const uint16_t MARK = 'M' << 8 | 'I';
    uint16_t words[2] = {0};
    uint32_t type = UINT32_MAX;
    struct lw_error too_short;
    lw_file_read(file, VERSION_AT, sizeof words, words, &too_short);
    lw_file_read(file, 0, sizeof type, &type, &too_short);
    *place =
        (struct lw_mat_place){file, .swapped = words[1] == bswap_16(MARK), .end = HEADER_BYTES};
    int version = place->swapped ? bswap_16(words[0]) : words[1] == MARK ? words[0] : 0;
    if (version == MAT_FT_MAT5)
        return true;
    if (version == MAT_FT_MAT73)
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s is damaged: it claims version 7.3, but lacks HDF5's signature",
                       file->name);
    *place = (struct lw_mat_place){file, true, .swapped = !is_version_4_type(type, false)};
    return is_version_4_type(place->swapped ? bswap_32(type) : type, place->swapped) ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "%s is no MAT file: it lacks the header. If it is text, as from Octave or "
                   "save -ascii, save it with -v7, or set 'format: csv'",
                   file->name);
}
