#include <inttypes.h>
#include <string.h>

#include "io/formats/sigmf/sigmf.h"

struct recording {
    struct lw_sigmf sigmf;
    const struct lw_file *data;
    int64_t sample_bytes; // of all channels
};

// The last stretch that starts at or before the sample.
static size_t stretch_of(const struct lw_sigmf *sigmf, int64_t sample)
{
    size_t low = 0;
    for (size_t high = sigmf->stretches.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(sigmf->stretches.items[middle].first_sample <= sample ? &low : &high) = middle;
    }
    return low;
}

static bool read_bytes(void *state, int64_t position, size_t bytes, void *into,
                       struct lw_error *error)
{
    const struct recording *recording = state;
    const struct lw_sigmf *sigmf = &recording->sigmf;
    int64_t end = position + (int64_t)bytes;
    char *next = into;
    for (size_t i = stretch_of(sigmf, position / recording->sample_bytes); position < end; i++) {
        const struct lw_sigmf_stretch *stretch = &sigmf->stretches.items[i];
        int64_t stop = i + 1 < sigmf->stretches.count
                           ? MIN(end, stretch[1].first_sample * recording->sample_bytes)
                           : end;
        if (!lw_file_read(recording->data, position + stretch->skipped_bytes,
                          (size_t)(stop - position), next, error))
            return false;
        next += stop - position;
        position = stop;
    }
    return true;
}

// Unsigned pairs have no number for 0, so a Read that pads is given them as doubles.
static bool read_centred(void *state, int64_t position, size_t bytes, void *into,
                         struct lw_error *error)
{
    const struct lw_storage *storage = &((const struct recording *)state)->sigmf.storage;
    bool big_endian = storage->swapped != LW_HOST_IS_BIG_ENDIAN;
    size_t size = lw_dtype_size(storage->dtype);
    size_t count = bytes / sizeof(double);
    if (!read_bytes(state, position / (int64_t)(sizeof(double) / size), count * size, into, error))
        return false;
    while (count-- > 0) {
        const uint8_t *stored = (const uint8_t *)into + count * size;
        uint32_t number = 0;
        for (size_t i = 0; i < size; i++)
            number = number << CHAR_BIT | stored[big_endian ? i : size - 1 - i];
        memcpy((double *)into + count, &(double){number - storage->zero}, sizeof(double));
    }
    return true;
}

static const struct lw_file *find_other(struct lw_arena *arena, const char *path,
                                        struct lw_reader *reader, struct lw_error *error)
{
    reader->companion = path;
    struct lw_error cause;
    const struct lw_file *other = lw_input_find(arena, path, &cause);
    if (!other)
        lw_error_set(error, cause.code, "%s is one of a pair of files, but %s", reader->name,
                     cause.message);
    else if (other->sequential)
        lw_error_set(error, LW_CODE_FILE_IO, "%s is not a regular file", other->name);
    else
        return other;
    return NULL;
}

static const char *path_beside(struct lw_arena *arena, const char *path, const char *extension)
{
    return lw_arena_format(arena, "%.*s%s", (int)(lw_path_extension(path) - path), path, extension);
}

static const char *data_path(struct lw_arena *arena, const char *meta, const char *dataset)
{
    return dataset ? lw_arena_format(arena, "%.*s%s", lw_path_folder_length(meta), meta,
                                     lw_path_name(dataset))
                   : path_beside(arena, meta, LW_SIGMF_DATA);
}

static bool open_pair(struct lw_arena *arena, const struct lw_file *named,
                      struct recording *recording, struct lw_reader *reader, struct lw_error *error)
{
    if (!named->path)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "SigMF is a pair of files, which %s cannot be; read the samples with "
                       "'format: raw' and 'stored'",
                       named->name);
    const char *extension = lw_path_extension(named->path);
    if (strcasecmp(extension, ".sigmf") == 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "%s is an archive; unpack it with 'tar xf', and read its .sigmf-meta file",
                       named->name);
    bool is_meta = strcasecmp(extension, LW_SIGMF_META) == 0;
    const struct lw_file *meta =
        is_meta ? named
                : find_other(arena, path_beside(arena, named->path, LW_SIGMF_META), reader, error);
    if (!meta || !lw_sigmf_load(arena, meta, &recording->sigmf, error))
        return false;
    const char *path = data_path(arena, named->path, recording->sigmf.dataset);
    recording->data = is_meta ? find_other(arena, path, reader, error) : named;
    return recording->data;
}

// The bytes of samples. Stretches that the file does not reach are dropped.
static int64_t measure(struct lw_arena *arena, struct recording *recording,
                       struct lw_reader *reader)
{
    struct lw_sigmf *sigmf = &recording->sigmf;
    int64_t size = recording->data->size - sigmf->trailing_bytes;
    int64_t bytes = MAX(size, 0);
    bool is_short = size < 0;
    for (size_t i = 1; i < sigmf->stretches.count; i++) {
        const struct lw_sigmf_stretch *stretch = &sigmf->stretches.items[i];
        if (stretch->first_sample > bytes / recording->sample_bytes) {
            sigmf->stretches.count = i;
            is_short = true;
            break;
        }
        int64_t before = stretch->first_sample * recording->sample_bytes;
        is_short = is_short || size - stretch->skipped_bytes < before;
        bytes = MAX(size - stretch->skipped_bytes, before);
    }
    if (is_short)
        lw_reader_warn(arena, reader,
                       "%s is cut short: its %" PRId64
                       " bytes are fewer than its metadata tells of",
                       recording->data->name, recording->data->size);
    return bytes;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct recording *recording = LW_NEW(arena, struct recording);
    if (!open_pair(arena, file, recording, reader, error))
        return false;
    const struct lw_sigmf *sigmf = &recording->sigmf;
    recording->sample_bytes = sigmf->channels * lw_storage_size(&sigmf->storage);
    int64_t bytes = measure(arena, recording, reader);
    enum lw_dtype dtype = sigmf->storage.dtype;
    reader->array = (struct lw_array){
        .dtype = sigmf->storage.paired ? lw_dtype_complex(dtype) : dtype,
        .shape = {.rank = 2, .extent = {sigmf->channels, bytes / recording->sample_bytes}}};
    reader->array.unit = sigmf->unit && *sigmf->unit ? sigmf->unit : NULL;
    lw_label_channels(arena, reader, sigmf->names, sigmf->units);
    reader->array.axes[1] =
        lw_sigmf_axis(arena, sigmf, options->rate, reader->array.shape.extent[1]);

    bool centres = options->pads && sigmf->storage.zero != 0;
    reader->storage =
        centres ? (struct lw_storage){.dtype = LW_C128, .order = LW_INTERLEAVED} : sigmf->storage;
    reader->stray_bytes = bytes % recording->sample_bytes;
    reader->read = centres ? read_centred : read_bytes;
    reader->state = recording;
    reader->concurrent = true;
    return true;
}

const struct lw_codec lw_sigmf_codec = {.open = open_reader, .writer = &lw_sigmf_writer};
