// A segment's metadata: for each object its path, its index and its properties.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/formats/tdms/channel.h"

// What stands in place of an index's length.
enum {
    SAME_INDEX = 0,
    DAQMX_NUMBERS = 0x1269,
    DAQMX_LINE = 0x126A,
    DAQMX_LINE_AS_DOCUMENTED = 0x1369,
};

enum {
    TEXT_INDEX_BYTES = 28,
    MOST_INPUTS = 16,
};

struct inputs {
    struct lw_tdms_input items[MOST_INPUTS];
    size_t count;
};

// After a failure every field reads as zero, so only loops and results need to check `failed`.
struct parser {
    struct lw_tdms_walk *walk;
    int64_t at, end;
    int64_t field; // where the latest field started
    bool swapped, failed;
    struct lw_error *error;
};

#define REFUSE(parser, ...)                                                                   \
    ((parser)->failed = (parser)->failed || !lw_tdms_damaged((parser)->walk, (parser)->field, \
                                                             (parser)->error, __VA_ARGS__))

static inline bool skip(struct parser *parser, int64_t bytes)
{
    if (bytes > parser->end - parser->at)
        REFUSE(parser,
               "%" PRId64 " more bytes of metadata are needed, and the segment has %" PRId64, bytes,
               parser->end - parser->at);
    if (!parser->failed)
        parser->at += bytes;
    return !parser->failed;
}

// The bytes are valid until the next call. NULL on failure.
static inline const char *take(struct parser *parser, int64_t bytes)
{
    if (!skip(parser, bytes))
        return NULL;
    const char *taken =
        lw_tdms_look(&parser->walk->cache, parser->at - bytes, bytes, parser->error);
    parser->failed = !taken;
    return taken;
}

static inline void take_field(struct parser *parser, void *into, size_t size)
{
    parser->field = parser->at;
    const char *bytes = take(parser, (int64_t)size);
    if (bytes)
        memcpy(into, bytes, size);
}

static inline uint32_t take_u32(struct parser *parser)
{
    uint32_t value = 0;
    take_field(parser, &value, sizeof value);
    return parser->swapped ? bswap_32(value) : value;
}

static int64_t take_count(struct parser *parser)
{
    uint64_t value = 0;
    take_field(parser, &value, sizeof value);
    value = parser->swapped ? bswap_64(value) : value;
    if (value > INT64_MAX)
        REFUSE(parser, "a channel claims a size of %" PRIu64, value);
    return parser->failed ? 0 : (int64_t)value;
}

static const char *take_text(struct parser *parser, uint32_t length)
{
    if (length > LW_TDMS_LONGEST_TEXT)
        REFUSE(parser, "a name claims %" PRIu32 " bytes, and %d is the most", length,
               LW_TDMS_LONGEST_TEXT);
    return take(parser, length);
}

static char *terminated(char text[static LW_TDMS_LONGEST_TEXT + 1], const char *bytes,
                        size_t length)
{
    memcpy(text, bytes, length);
    text[length] = '\0';
    return text;
}

static const struct lw_tdms_type *known(struct parser *parser, const struct lw_tdms_type *type,
                                        uint32_t code)
{
    if (!type)
        REFUSE(parser, "the data type 0x%" PRIX32 " is unknown or not supported", code);
    return type ? type : lw_tdms_type(0);
}

static const struct lw_tdms_type *take_type(struct parser *parser)
{
    uint32_t code = take_u32(parser);
    return known(parser, lw_tdms_type(code), code);
}

// Objects tend to come in the order in which they first came, so `likely` is tried first.
static struct lw_tdms_object *take_object(struct parser *parser, size_t likely)
{
    struct lw_tdms_walk *walk = parser->walk;
    struct lw_tdms_catalog *catalog = walk->catalog;
    uint32_t length = take_u32(parser);
    const char *bytes = take_text(parser, length);
    if (!bytes)
        return NULL;
    struct lw_tdms_object *object =
        likely < catalog->objects.count ? catalog->objects.items[likely] : NULL;
    if (object && object->path_length == length && memcmp(object->path, bytes, length) == 0)
        return object;

    char path[LW_TDMS_LONGEST_TEXT + 1];
    object = lw_names_find(&catalog->paths, terminated(path, bytes, length));
    if (!object && walk->is_first)
        object = lw_tdms_catalog_add(catalog, path);
    if (!object)
        REFUSE(parser, "an object's path is not of the form /'group'/'channel'");
    while (walk->place.tracks.count < catalog->objects.count)
        LW_PUSH(catalog->arena, walk->place.tracks, (struct lw_tdms_track){0});
    return object;
}

static int64_t take_values(struct parser *parser)
{
    uint32_t dimension = take_u32(parser);
    if (dimension != 1)
        REFUSE(parser, "a channel has %" PRIu32 " dimensions, where 1 belongs", dimension);
    return take_count(parser);
}

static void measure(struct parser *parser, struct lw_tdms_index *index, int64_t value_bytes)
{
    if (__builtin_mul_overflow(index->values, value_bytes, &index->bytes))
        REFUSE(parser, "a channel claims %" PRId64 " values, whose size overflows 63 bits",
               index->values);
}

// Some writers state the shorter length for text too.
static struct lw_tdms_index take_plain_index(struct parser *parser, uint32_t length)
{
    if (length != LW_TDMS_INDEX_BYTES && length != TEXT_INDEX_BYTES)
        REFUSE(parser, "a channel's index claims %" PRIu32 " bytes", length);
    struct lw_tdms_index index = {.type = take_type(parser)};
    index.span = index.type->size;
    index.values = take_values(parser);
    measure(parser, &index, index.type->size);
    if (index.type->code == LW_TDMS_STRING)
        index.bytes = take_count(parser);
    if (index.values > index.bytes)
        REFUSE(parser, "a channel claims %" PRId64 " values in %" PRId64 " bytes", index.values,
               index.bytes);
    return index;
}

// The input's shift is still counted from the start of the row.
static struct lw_tdms_input take_scaler(struct parser *parser, struct lw_tdms_index *index,
                                        bool is_first)
{
    uint32_t code = take_u32(parser);
    struct lw_tdms_input input = {.type = known(parser, lw_tdms_daqmx_type(code), code)};
    uint32_t buffer = take_u32(parser);
    if (buffer >= LW_TDMS_MOST_BUFFERS || (!is_first && buffer != index->buffer))
        REFUSE(parser, "a channel in DAQmx buffer %" PRIu32 " is not supported", buffer);
    index->buffer = (uint8_t)buffer;
    input.shift = take_u32(parser);
    skip(parser, index->is_line ? 1 : 4); // a bitmap of formats
    input.scale = take_u32(parser);
    if (!index->is_line)
        return input;
    uint32_t last_byte = input.type->size ? input.type->size - 1 : 0;
    index->bit = input.shift % CHAR_BIT;
    input.shift /= CHAR_BIT;
    input.shift += parser->walk->place.segment.flags & LW_TDMS_BIG_ENDIAN ? last_byte : 0;
    input.type = lw_tdms_type_for(LW_U8);
    return input;
}

// The channel's column is that of its first input in the row.
static void place_inputs(struct parser *parser, struct lw_tdms_index *index, struct inputs *inputs)
{
    int64_t end = 0;
    index->column = UINT32_MAX;
    LW_EACH (input, *inputs) {
        index->type = input->type;
        index->column = MIN(index->column, input->shift);
        end = MAX(end, (int64_t)input->shift + input->type->size);
    }
    if (inputs->count == 0 || end > index->width)
        REFUSE(parser, "a DAQmx channel lies outside its buffer's rows");
    index->span = (uint32_t)(end - index->column);
    LW_EACH (input, *inputs)
        input->shift -= index->column;
}

static struct lw_tdms_index take_daqmx_index(struct parser *parser, bool is_line,
                                             struct inputs *inputs)
{
    struct lw_tdms_index index = {.type = lw_tdms_type(0), .is_daqmx = true, .is_line = is_line};
    take_u32(parser); // a type, which the scaler has too
    index.values = take_values(parser);
    uint32_t scalers = take_u32(parser);
    if (scalers > MOST_INPUTS)
        REFUSE(parser, "a channel claims %" PRIu32 " DAQmx inputs, and the limit is %d", scalers,
               MOST_INPUTS);
    for (; inputs->count < scalers && !parser->failed; inputs->count++)
        inputs->items[inputs->count] = take_scaler(parser, &index, inputs->count == 0);
    uint32_t widths = take_u32(parser);
    for (uint32_t i = 0; i < widths && !parser->failed; i++) {
        uint32_t width = take_u32(parser);
        index.width = i == index.buffer ? width : index.width;
    }
    place_inputs(parser, &index, inputs);
    measure(parser, &index, index.width);
    return index;
}

static bool has_inputs(const struct lw_tdms_object *object, const struct inputs *inputs)
{
    return object->inputs.count == inputs->count &&
           (inputs->count == 0 || memcmp(object->inputs.items, inputs->items,
                                         inputs->count * sizeof *inputs->items) == 0);
}

static void record_type(struct lw_arena *arena, struct lw_tdms_object *object,
                        const struct lw_tdms_index *index, const struct inputs *inputs)
{
    const struct lw_tdms_type *old = object->type;
    if (object->length > 0 && index->values == 0)
        return;
    if (object->length > 0 && !has_inputs(object, inputs))
        object->problem = "changes its DAQmx inputs part way";
    if (object->length > 0 && (old->dtype != index->type->dtype || old->size != index->type->size ||
                               old->not_numbers != index->type->not_numbers))
        object->problem = "changes its type part way";
    if (index->is_line && inputs->count > 1)
        object->problem = "combines several digital lines, which is not supported";
    if (index->span > LW_TDMS_CACHE_BYTES)
        object->problem = "has DAQmx inputs over 64 KiB apart, which is not supported";
    object->type = index->type;
    object->span = index->span;
    object->inputs.count = 0;
    LW_EACH (input, *inputs)
        LW_PUSH(arena, object->inputs, *input);
}

static void take_index(struct parser *parser, struct lw_tdms_object *object)
{
    struct lw_tdms_walk *walk = parser->walk;
    struct lw_tdms_track *track = &walk->place.tracks.items[object->id];
    uint32_t kind = take_u32(parser);
    if (!track->is_listed)
        LW_PUSH(walk->catalog->arena, walk->place.listed, object->id);
    track->is_listed = true;
    track->has_data = kind != LW_TDMS_NO_DATA;
    if (kind == SAME_INDEX && !track->index.type)
        REFUSE(parser, "%s is said to be laid out as before, but never was", object->path);
    if (kind == SAME_INDEX || kind == LW_TDMS_NO_DATA)
        return;
    bool is_line = kind == DAQMX_LINE || kind == DAQMX_LINE_AS_DOCUMENTED;
    struct inputs inputs;
    inputs.count = 0; // clearing the rest would slow a file of small segments
    track->index = is_line || kind == DAQMX_NUMBERS ? take_daqmx_index(parser, is_line, &inputs)
                                                    : take_plain_index(parser, kind);
    if (walk->is_first && !parser->failed)
        record_type(walk->catalog->arena, object, &track->index, &inputs);
}

// A text is kept in `text`.
static struct lw_tdms_property take_value(struct parser *parser, const struct lw_tdms_type *type,
                                          uint32_t size, char text[static LW_TDMS_LONGEST_TEXT + 1])
{
    struct lw_tdms_property value = {.number = NAN};
    const char *bytes = take_text(parser, size);
    if (bytes && type->code == LW_TDMS_STRING)
        value.text = terminated(text, bytes, size);
    else if (bytes && !type->not_numbers)
        value.number = lw_tdms_number(&(struct lw_tdms_stored){bytes, .dtype = type->dtype,
                                                               .swapped = parser->swapped,
                                                               .is_extended = type->is_extended})
                           .real;
    return value;
}

// A time stamp is one number of 128 bits.
static struct lw_tdms_time take_time(struct parser *parser)
{
    uint64_t halves[2] = {0};
    take_field(parser, halves, sizeof halves);
    for (size_t i = 0; parser->swapped && i < LW_COUNT(halves); i++)
        halves[i] = bswap_64(halves[i]);
    bool big_endian = parser->walk->place.segment.flags & LW_TDMS_BIG_ENDIAN;
    return (struct lw_tdms_time){(int64_t)halves[!big_endian], halves[big_endian]};
}

static void take_property(struct parser *parser, struct lw_tdms_object *object)
{
    struct lw_arena *arena = parser->walk->catalog->arena;
    char name[LW_TDMS_LONGEST_TEXT + 1];
    char text[LW_TDMS_LONGEST_TEXT + 1];
    uint32_t length = take_u32(parser);
    const char *bytes = take_text(parser, length);
    bool is_new = bytes && parser->walk->is_first;
    enum lw_tdms_wave_key key = is_new && lw_tdms_is_channel(object)
                                    ? lw_tdms_wave_key(bytes, length)
                                    : LW_TDMS_NO_WAVE_KEY;
    bool bears_on_values = is_new && !key && lw_tdms_bears_on_values(bytes, length);
    if (bears_on_values)
        terminated(name, bytes, length);
    const struct lw_tdms_type *type = take_type(parser);
    uint32_t size = type->code == LW_TDMS_STRING ? take_u32(parser) : type->size;
    if (key == LW_TDMS_START_TIME && type->code == LW_TDMS_TIMESTAMP)
        lw_tdms_waveform_set_time(arena, object, take_time(parser));
    else if (key)
        lw_tdms_waveform_set(arena, object, key, take_value(parser, type, size, text));
    else if (bears_on_values)
        lw_tdms_revise(arena, object, name, take_value(parser, type, size, text));
    else
        skip(parser, size);
}

bool lw_tdms_read_metadata(struct lw_tdms_walk *walk, struct lw_error *error)
{
    struct lw_tdms_place *place = &walk->place;
    struct parser parser = {.walk = walk,
                            .at = place->segment.start + LW_TDMS_LEAD_IN,
                            .end = place->segment.data,
                            .swapped = lw_tdms_is_swapped(place->segment.flags),
                            .error = error};
    size_t likely = 0;
    if (place->segment.flags & LW_TDMS_NEW_LIST) {
        likely = place->listed.count ? place->listed.items[0] : 0;
        LW_EACH (id, place->listed)
            place->tracks.items[*id].is_listed = false;
        place->listed.count = 0;
    }
    for (uint32_t objects = take_u32(&parser); objects > 0 && !parser.failed; objects--) {
        struct lw_tdms_object *object = take_object(&parser, likely);
        if (!object)
            break;
        take_index(&parser, object);
        for (uint32_t count = take_u32(&parser); count > 0 && !parser.failed; count--)
            take_property(&parser, object);
        likely = object->id + 1;
    }
    return !parser.failed;
}
