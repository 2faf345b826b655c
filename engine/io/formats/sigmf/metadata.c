// Reads the JSON of a recording. What SigMF has no key for is under the extension "labwire".
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "io/formats/sigmf/sigmf.h"

// Up to here a double counts exactly.
#define LARGEST_COUNT 0x1p53

static const enum lw_dtype number_types[] = {LW_F32, LW_F64, LW_I8,  LW_I16,
                                             LW_I32, LW_U8,  LW_U16, LW_U32};

struct lw_phrase lw_sigmf_datatype(const struct lw_storage *storage)
{
    bool is_complex = lw_dtype_kind(storage->dtype) == LW_COMPLEX;
    enum lw_dtype number = is_complex ? lw_dtype_real(storage->dtype) : storage->dtype;
    const char *order = storage->swapped == LW_HOST_IS_BIG_ENDIAN ? "_le" : "_be";
    struct lw_phrase datatype = {""};
    for (size_t i = 0; i < LW_COUNT(number_types); i++)
        if (number_types[i] == number)
            lw_phrase_add(&datatype, "%c%s%s", is_complex || storage->paired ? 'c' : 'r',
                          lw_dtype_name(number), lw_dtype_size(number) > 1 ? order : "");
    return datatype;
}

static struct lw_storage storage_of(enum lw_dtype number, bool is_complex, bool swapped)
{
    struct lw_storage storage = {
        .dtype = number, .order = LW_INTERLEAVED, .swapped = swapped && lw_dtype_size(number) > 1};
    if (is_complex && lw_dtype_is_floating(number))
        storage.dtype = lw_dtype_complex(number);
    else
        storage.paired = is_complex;
    if (storage.paired && lw_dtype_kind(number) == LW_UNSIGNED)
        storage.zero = (ldexp(1, CHAR_BIT * (int)lw_dtype_size(number)) - 1) / 2;
    return storage;
}

// Some recorders give one-byte types a byte order, which means nothing.
static bool parse_datatype(const char *text, struct lw_storage *storage)
{
    for (size_t i = 0; i < 4 * LW_COUNT(number_types); i++) {
        *storage = storage_of(number_types[i / 4], i & 1, i & 2);
        struct lw_phrase name = lw_sigmf_datatype(storage);
        if (strcasecmp(text, name.text) == 0)
            return true;
        lw_phrase_add(&name, i & 2 ? "_be" : "_le");
        if (lw_dtype_size(storage->dtype) == 1 && strcasecmp(text, name.text) == 0)
            return true;
    }
    return false;
}

struct loading {
    struct lw_arena *arena;
    const struct lw_file *meta;
    struct lw_sigmf *sigmf;
    struct lw_error *error;
};

static bool refuse(const struct loading *loading, const char *key, const char *expected)
{
    return lw_fail(loading->error, LW_CODE_FILE_IO, "in %s, %s must be %s", loading->meta->name,
                   key, expected);
}

// Leaves `count` alone if the key is absent.
static bool get_count(const struct loading *loading, const json_t *object, const char *key,
                      int64_t *count)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (!value || json_is_null(value))
        return true;
    if (!json_is_number(value) || number < 0 || number > LARGEST_COUNT || number != floor(number))
        return refuse(loading, key, "a whole number from 0 to 2^53");
    *count = (int64_t)number;
    return true;
}

static const char *copy_text(const struct loading *loading, const json_t *value)
{
    return json_is_string(value) ? lw_arena_format(loading->arena, "%s", json_string_value(value))
                                 : NULL;
}

// One text for each channel, or NULL.
static const char *const *copy_list(const struct loading *loading, const json_t *list,
                                    bool may_lack_some)
{
    size_t count = json_array_size(list);
    if ((int64_t)count != loading->sigmf->channels)
        return NULL;
    const char **texts = LW_NEW_ARRAY(loading->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        texts[i] = copy_text(loading, json_array_get(list, i));
        if (!texts[i] && !may_lack_some)
            return NULL;
    }
    return texts;
}

static bool load_layout(struct loading *loading, const json_t *global)
{
    struct lw_sigmf *sigmf = loading->sigmf;
    const char *datatype = json_string_value(json_object_get(global, "core:datatype"));
    if (!datatype)
        return lw_fail(loading->error, LW_CODE_FILE_IO,
                       "%s is no SigMF metadata: it has no core:datatype under \"global\"",
                       loading->meta->name);
    if (!parse_datatype(datatype, &sigmf->storage))
        return lw_fail(loading->error, LW_CODE_FILE_IO,
                       "in %s, core:datatype is '%.40s', but must be r or c, then one of f32 f64 "
                       "i32 i16 u32 u16 i8 u8, then _le or _be unless that is one byte",
                       loading->meta->name, datatype);
    if (json_is_true(json_object_get(global, "core:metadata_only")))
        return lw_fail(loading->error, LW_CODE_FILE_IO,
                       "%s comes without samples: core:metadata_only is true", loading->meta->name);
    sigmf->dataset = copy_text(loading, json_object_get(global, "core:dataset"));
    sigmf->has_checksum = json_object_get(global, "core:sha512");
    return get_count(loading, global, "core:num_channels", &sigmf->channels) &&
           (sigmf->channels > 0 || refuse(loading, "core:num_channels", "at least 1")) &&
           get_count(loading, global, "core:trailing_bytes", &sigmf->trailing_bytes) &&
           get_count(loading, global, "core:offset", &sigmf->first_number);
}

static bool load_labels(const struct loading *loading, const json_t *global)
{
    struct lw_sigmf *sigmf = loading->sigmf;
    const json_t *rate = json_object_get(global, "core:sample_rate");
    const json_t *start = json_object_get(global, "labwire:start");
    sigmf->rate = json_number_value(rate);
    if (rate && !json_is_null(rate) && (!json_is_number(rate) || sigmf->rate < 0))
        return refuse(loading, "core:sample_rate", "a positive number");
    sigmf->start = start             ? json_number_value(start)
                   : sigmf->rate > 0 ? (double)sigmf->first_number / sigmf->rate
                                     : 0;
    sigmf->names = copy_list(loading, json_object_get(global, "labwire:channel_names"), false);
    sigmf->units = copy_list(loading, json_object_get(global, "labwire:units"), true);
    sigmf->unit = copy_text(loading, json_object_get(global, "labwire:unit"));
    return true;
}

static double number_or_nan(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

// Some recorders give the date as a number in no known unit, which is ignored.
static struct lw_sigmf_capture capture_of(const json_t *object, int64_t first_sample)
{
    const char *date = json_string_value(json_object_get(object, "core:datetime"));
    double index = number_or_nan(object, "core:global_index");
    return (struct lw_sigmf_capture){
        .first_sample = first_sample,
        .global_index = index >= 0 && index <= LARGEST_COUNT ? (int64_t)index : -1,
        .date = date ? lw_date_parse(date) : (struct lw_date){0},
        .centre = json_number_value(json_object_get(object, "core:frequency")),
        .start = number_or_nan(object, "labwire:start"),
        .step = number_or_nan(object, "labwire:step")};
}

// Samples are numbered from core:offset, but some recorders number their captures from 0.
static bool load_captures(const struct loading *loading, const json_t *list)
{
    struct lw_sigmf *sigmf = loading->sigmf;
    struct lw_sigmf_stretch last = {0};
    LW_PUSH(loading->arena, sigmf->stretches, last);
    for (size_t i = 0; i < MAX(json_array_size(list), 1); i++) {
        const json_t *object = json_array_get(list, i);
        int64_t start = i == 0 ? sigmf->first_number : 0;
        int64_t header = 0;
        if (!get_count(loading, object, "core:sample_start", &start) ||
            !get_count(loading, object, "core:header_bytes", &header))
            return false;
        if (i == 0 && start < sigmf->first_number)
            sigmf->first_number = 0;
        start -= sigmf->first_number;
        if (i > 0 && start < sigmf->captures.items[i - 1].first_sample)
            return refuse(loading, "the captures", "in the order of their core:sample_start");
        LW_PUSH(loading->arena, sigmf->captures, capture_of(object, start));
        last = (struct lw_sigmf_stretch){start,
                                         MIN(last.skipped_bytes + header, (int64_t)LARGEST_COUNT)};
        if (header > 0)
            LW_PUSH(loading->arena, sigmf->stretches, last);
    }
    return true;
}

struct supply {
    const struct lw_file *meta;
    struct lw_error *error;
    int64_t position;
    bool unreadable;
};

static size_t supply_text(void *into, size_t room, void *context)
{
    struct supply *supply = context;
    size_t bytes = MIN(room, (size_t)(supply->meta->size - supply->position));
    supply->unreadable = !lw_file_read(supply->meta, supply->position, bytes, into, supply->error);
    supply->position += (int64_t)bytes;
    return supply->unreadable ? (size_t)-1 : bytes;
}

// Editors on Windows put a byte order mark first.
static int64_t text_start(const struct lw_file *meta)
{
    static const char mark[] = "\xEF\xBB\xBF";
    char first[sizeof mark] = "";
    struct lw_error too_short;
    lw_file_read(meta, 0, strlen(mark), first, &too_short);
    return strcmp(first, mark) == 0 ? (int64_t)strlen(mark) : 0;
}

static void release_json(void *root)
{
    json_decref(root);
}

json_t *lw_sigmf_parse(const struct lw_file *meta, size_t flags, struct lw_error *error)
{
    struct supply supply = {meta, error, text_start(meta), false};
    json_error_t fault;
    json_t *root = json_load_callback(supply_text, &supply, flags, &fault);
    if (!root && !supply.unreadable)
        lw_error_set(error, LW_CODE_FILE_IO, "%s is not JSON: line %d, column %d: %s", meta->name,
                     fault.line, fault.column, fault.text);
    return root;
}

bool lw_sigmf_load(struct lw_arena *arena, const struct lw_file *meta, struct lw_sigmf *sigmf,
                   struct lw_error *error)
{
    *sigmf = (struct lw_sigmf){.channels = 1};
    struct loading loading = {arena, meta, sigmf, error};
    json_t *root = lw_sigmf_parse(meta, JSON_DECODE_INT_AS_REAL, error);
    if (!root)
        return false;
    lw_arena_defer(arena, release_json, root);
    const json_t *global = json_object_get(root, "global");
    return load_layout(&loading, global) && load_labels(&loading, global) &&
           load_captures(&loading, json_object_get(root, "captures"));
}
