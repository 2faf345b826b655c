#include "io/formats/npy_header.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_BYTES = sizeof LW_NPY_MAGIC - 1,
    LENGTH_START = MAGIC_BYTES + 2, // after the major and the minor version
    LONGEST_TEXT = 10000,           // as in NumPy
    ALIGNMENT = 64,
    GROWTH_DIGITS = 20,
};

static const char kind_letters[] = {
    [LW_SIGNED] = 'i', [LW_UNSIGNED] = 'u', [LW_REAL] = 'f', [LW_COMPLEX] = 'c', [LW_BOOLEAN] = 'b',
};

struct parser {
    const char *next;
    struct lw_npy_header *header;
    struct lw_phrase refusal; // set for a valid header of an array that Labwire cannot hold
};

static bool accept(struct parser *parser, const char *token)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
    if (strncmp(parser->next, token, strlen(token)) != 0)
        return false;
    parser->next += strlen(token);
    return true;
}

static bool parse_string(struct parser *parser, struct lw_phrase *string)
{
    if (!accept(parser, "'") && !accept(parser, "\""))
        return false;
    const char *end = strchr(parser->next, parser->next[-1]);
    if (!end)
        return false;
    *string = (struct lw_phrase){""};
    lw_phrase_add(string, "%.*s", (int)(end - parser->next), parser->next);
    parser->next = end + 1;
    return true;
}

// "f4" for f32.
static struct lw_phrase type_code(enum lw_dtype dtype)
{
    struct lw_phrase code = {""};
    lw_phrase_add(&code, "%c%zu", kind_letters[lw_dtype_kind(dtype)], lw_dtype_size(dtype));
    return code;
}

static bool parse_descr(struct parser *parser)
{
    struct lw_phrase descr;
    if (accept(parser, "[")) {
        lw_phrase_add(&parser->refusal, "a structured array; save each field as a plain array");
        return false;
    }
    if (!parse_string(parser, &descr))
        return false;
    const char *code = descr.text + strspn(descr.text, "<>|=");
    parser->header->storage.swapped = descr.text[0] == (LW_HOST_IS_BIG_ENDIAN ? '<' : '>');
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++) {
        parser->header->storage.dtype = (enum lw_dtype)dtype;
        if (strcmp(code, type_code((enum lw_dtype)dtype).text) == 0)
            return true;
    }
    if (code[0] == 'O')
        lw_phrase_add(&parser->refusal, "pickled Python objects; save an array of numbers");
    else
        lw_phrase_add(&parser->refusal,
                      "the NumPy type '%.16s'; convert it to an integer, float32, float64, "
                      "complex64 or complex128",
                      descr.text);
    return false;
}

static bool parse_order(struct parser *parser)
{
    bool fortran = accept(parser, "True");
    parser->header->storage.order = fortran ? LW_COLUMN_MAJOR : LW_ROW_MAJOR;
    return fortran || accept(parser, "False");
}

static bool parse_shape(struct parser *parser)
{
    struct lw_shape *shape = &parser->header->shape;
    if (!accept(parser, "("))
        return false;
    for (shape->rank = 0; !accept(parser, ")");) {
        if (!isdigit((unsigned char)*parser->next))
            return false;
        if (shape->rank == LW_MAX_RANK) {
            lw_phrase_add(&parser->refusal, "an array of more than %d axes", LW_MAX_RANK);
            return false;
        }
        char *end;
        errno = 0;
        shape->extent[shape->rank++] = strtoll(parser->next, &end, 10);
        if (errno)
            return false;
        parser->next = end;
        accept(parser, "L"); // Python 2
        if (!accept(parser, ","))
            return accept(parser, ")");
    }
    return true;
}

static bool parse_dictionary(struct parser *parser)
{
    static const struct {
        const char *key;
        bool (*parse)(struct parser *parser);
    } entries[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

    bool seen[LW_COUNT(entries)] = {false};
    for (size_t count = 0; count < LW_COUNT(entries); count++) {
        struct lw_phrase key;
        if (!accept(parser, count ? "," : "{") || !parse_string(parser, &key))
            return false;
        size_t i = 0;
        while (i < LW_COUNT(entries) && (seen[i] || strcmp(entries[i].key, key.text) != 0))
            i++;
        if (i == LW_COUNT(entries) || !accept(parser, ":") || !entries[i].parse(parser))
            return false;
        seen[i] = true;
    }
    accept(parser, ",");
    return accept(parser, "}");
}

static bool fail_in_header(const struct lw_file *file, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_END_OF_FILE,
                   "%s is cut short: it ends after %" PRId64 " bytes, before its npy header does",
                   file->name, file->size);
}

static bool read_preamble(const struct lw_file *file, struct lw_npy_header *header,
                          struct lw_error *error)
{
    uint8_t bytes[LENGTH_START + sizeof(uint32_t)] = {0};
    size_t count = MIN((size_t)file->size, sizeof bytes);
    if (!lw_file_read(file, 0, count, bytes, error))
        return false;
    if (memcmp(bytes, LW_NPY_MAGIC, MIN(count, (size_t)MAGIC_BYTES)) != 0)
        return lw_fail(error, LW_CODE_FILE_IO, "%s is not an npy file: %s", file->name,
                       memcmp(bytes, "PK", 2) == 0 ? "it is a zip archive, as numpy.savez writes"
                                                   : "it does not start with NumPy's signature");
    if (count < sizeof bytes)
        return fail_in_header(file, error);
    int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return lw_fail(error, LW_CODE_FILE_IO, "%s has npy version %d; versions 1 to 3 are known",
                       file->name, version);

    header->text_start = LENGTH_START + (version == 1 ? 2 : 4);
    int64_t length = 0;
    for (int64_t i = header->text_start; i-- > LENGTH_START;)
        length = length << 8 | bytes[i];
    header->data_start = header->text_start + length;
    if (length > LONGEST_TEXT)
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s has an npy header of %" PRId64 " bytes; the limit is %d", file->name,
                       length, LONGEST_TEXT);
    return header->data_start <= file->size || fail_in_header(file, error);
}

// Shortens the shape to the data, since after a power cut the header may be newer than the data.
static bool shorten(const struct lw_file *file, struct lw_npy_header *header, int64_t promised)
{
    struct lw_shape *shape = &header->shape;
    if (shape->rank == 0 || !lw_write_mark_exists(file))
        return false;
    int64_t *slowest = &shape->extent[header->storage.order == LW_ROW_MAJOR ? 0 : shape->rank - 1];
    *slowest = (file->size - header->data_start) / (promised / *slowest);
    header->is_cut = true;
    return true;
}

static bool check_size(const struct lw_file *file, struct lw_npy_header *header,
                       struct lw_error *error)
{
    struct lw_array array = {.dtype = header->storage.dtype, .shape = header->shape};
    if (!lw_shape_fits(&array.shape, array.dtype))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "%s is damaged: the size of %s in bytes overflows 63 bits", file->name,
                       lw_array_phrase(&array).text);
    int64_t promised = (int64_t)lw_shape_bytes(&array.shape, array.dtype);
    int64_t present = file->size - header->data_start;
    return present >= promised || shorten(file, header, promised) ||
           lw_fail(error, LW_CODE_END_OF_FILE,
                   "%s is cut short: %s takes %" PRId64 " bytes, but only %" PRId64 " are there",
                   file->name, lw_array_phrase(&array).text, promised, present);
}

bool lw_npy_header_read(const struct lw_file *file, struct lw_npy_header *header,
                        struct lw_error *error)
{
    char text[LONGEST_TEXT + 1] = "";
    *header = (struct lw_npy_header){0};
    if (!read_preamble(file, header, error) ||
        !lw_file_read(file, header->text_start, (size_t)(header->data_start - header->text_start),
                      text, error))
        return false;

    struct parser parser = {.next = text, .header = header};
    if (parse_dictionary(&parser))
        return check_size(file, header, error);
    if (parser.refusal.text[0])
        return lw_fail(error, LW_CODE_FILE_IO, "%s cannot be read, as it holds %s", file->name,
                       parser.refusal.text);
    return lw_fail(error, LW_CODE_FILE_IO, "%s has a damaged npy header, near byte %" PRId64,
                   file->name, header->text_start + (parser.next - text));
}

// `text` has room for LONGEST_TEXT bytes. Returns the length.
static int print_dictionary(const struct lw_npy_header *header, char *text)
{
    const struct lw_storage *storage = &header->storage;
    const char *byte_order = storage->swapped != LW_HOST_IS_BIG_ENDIAN ? ">" : "<";
    struct lw_phrase extents = {""};
    for (int axis = 0; axis < header->shape.rank; axis++)
        lw_phrase_add(&extents, "%s%" PRId64, axis ? ", " : "", header->shape.extent[axis]);
    return snprintf(text, LONGEST_TEXT, "{'descr': '%s%s', 'fortran_order': %s, 'shape': (%s%s), }",
                    lw_dtype_size(storage->dtype) == 1 ? "|" : byte_order,
                    type_code(storage->dtype).text,
                    storage->order == LW_COLUMN_MAJOR ? "True" : "False", extents.text,
                    header->shape.rank == 1 ? "," : "");
}

// Pads the dictionary to fill its room, and returns that length.
static size_t print_padded(const struct lw_npy_header *header, char *text)
{
    size_t room = (size_t)(header->data_start - header->text_start);
    size_t length = (size_t)print_dictionary(header, text);
    memset(text + length, ' ', room - length);
    text[room - 1] = '\n';
    return room;
}

bool lw_npy_header_create(struct lw_file *file, struct lw_npy_header *header,
                          struct lw_error *error)
{
    uint8_t bytes[LENGTH_START + sizeof(uint16_t) + LONGEST_TEXT] = LW_NPY_MAGIC "\1";
    header->text_start = LENGTH_START + sizeof(uint16_t);
    char *text = (char *)bytes + header->text_start;
    int64_t least = header->text_start + print_dictionary(header, text) + GROWTH_DIGITS;
    header->data_start = (least + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t length = print_padded(header, text);
    bytes[LENGTH_START] = (uint8_t)length;
    bytes[LENGTH_START + 1] = (uint8_t)(length >> 8);
    return lw_file_write(file, 0, (size_t)header->data_start, bytes, error);
}

bool lw_npy_header_fits(const struct lw_npy_header *header)
{
    char text[LONGEST_TEXT];
    return print_dictionary(header, text) < header->data_start - header->text_start;
}

bool lw_npy_header_update(struct lw_file *file, const struct lw_npy_header *header,
                          struct lw_error *error)
{
    char text[LONGEST_TEXT];
    return lw_file_write(file, header->text_start, print_padded(header, text), text, error);
}
