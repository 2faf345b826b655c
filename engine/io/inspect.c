#include "io/inspect.h"

#include "base/containers.h"
#include "io/formats/registry.h"
#include "io/source.h"

struct subject {
    struct lw_arena *arena;
    const struct lw_format *format;
    const struct lw_codec *codec;
    struct lw_file *file;
};

static bool find_subject(struct subject *subject, const char *path, int choice,
                         struct lw_error *error)
{
    subject->format = lw_format_find(choice, path, LW_TO_READ, error);
    subject->codec = subject->format ? lw_format_codec(subject->format, LW_TO_READ, error) : NULL;
    subject->file = subject->codec ? lw_input_find(subject->arena, path, error) : NULL;
    if (!subject->file)
        return false;
    return !subject->file->sequential ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "%s is a pipe or a device, and looking into it would use it up",
                   subject->file->name);
}

// A format looks only at its own key, so the part's name is given as both group and dataset.
static bool open_part(const struct subject *subject, const char *part, struct lw_strings channels,
                      struct lw_reader *reader, struct lw_error *error)
{
    struct lw_read_options *options = LW_NEW(subject->arena, struct lw_read_options);
    *options = (struct lw_read_options){
        .interleaved = 1, .group = part, .dataset = part, .channels = channels};
    *reader = (struct lw_reader){.name = subject->file->name};
    return subject->codec->open(subject->arena, subject->file, options, reader, error) &&
           (channels.count == 0 || reader->has_picked ||
            lw_reader_pick_channels(subject->arena, reader, &channels, error));
}

static const struct lw_strings all_channels;

bool lw_describe_file(struct lw_arena *arena, const char *path, struct lw_array *array,
                      struct lw_error *error)
{
    struct subject subject = {.arena = arena};
    if (!find_subject(&subject, path, LW_FORMAT_BY_EXTENSION, error))
        return false;
    struct lw_reader *reader = LW_NEW(arena, struct lw_reader);
    bool opened = open_part(&subject, NULL, all_channels, reader, error);
    lw_file_close(subject.file);
    *array = reader->array;
    return opened;
}

static void look_into(const struct subject *subject, struct lw_part *part)
{
    struct lw_reader *reader = LW_NEW(subject->arena, struct lw_reader);
    struct lw_error error;
    bool opened = open_part(subject, part->name, all_channels, reader, &error);
    lw_part_describe(subject->arena, part, opened ? reader : NULL, &error);
}

static bool list_parts(const struct subject *subject, struct lw_inspection *inspection,
                       struct lw_error *error)
{
    struct lw_contents contents = {0};
    if (subject->codec->list &&
        !subject->codec->list(subject->arena, subject->file, &contents, error))
        return false;
    inspection->key = contents.key;
    LW_EACH (part, contents.parts) {
        if (part->channels.count == 0 && !part->array && !part->problem)
            look_into(subject, part);
        LW_PUSH(subject->arena, inspection->parts, *part);
    }
    return true;
}

// NULL if no channel can be read.
static const struct lw_channel *longest_channel(const struct lw_part *part)
{
    const struct lw_channel *longest = NULL;
    LW_EACH (channel, part->channels)
        if (!channel->problem && (!longest || channel->length > longest->length))
            longest = channel;
    return longest;
}

// The longest array is most likely the measurement, and the rest its settings and previews.
static const struct lw_part *largest_part(const struct lw_inspection *inspection)
{
    const struct lw_part *largest = NULL;
    int64_t most = -1;
    LW_EACH (part, inspection->parts) {
        const struct lw_channel *longest = longest_channel(part);
        int64_t size = longest ? longest->length : -1;
        if (part->array)
            size = lw_shape_count(&part->array->shape);
        if (size > most) {
            largest = part;
            most = size;
        }
    }
    return largest;
}

static bool open_chosen(const struct subject *subject, struct lw_inspection *inspection,
                        struct lw_error *error)
{
    const struct lw_part *part = inspection->chosen;
    const struct lw_channel *longest = longest_channel(part);
    if (open_part(subject, part->name, all_channels, &inspection->reader, error))
        return true;
    struct lw_names seen = {0};
    LW_EACH (channel, part->channels) {
        const char *key = channel->name;
        if (!*key || lw_names_add(&seen, subject->arena, key, channel))
            key = lw_arena_format(subject->arena, "%td", channel - part->channels.items);
        if (!channel->problem && channel->length == longest->length &&
            channel->rate == longest->rate)
            LW_PUSH(subject->arena, inspection->channels, key);
    }
    struct lw_strings channels = {inspection->channels.items, inspection->channels.count};
    if (channels.count == 0 || open_part(subject, part->name, channels, &inspection->reader, error))
        return channels.count > 0;
    // Channels that have no one rate in hertz may still differ in their steps.
    inspection->channels.count = channels.count = 1;
    return open_part(subject, part->name, channels, &inspection->reader, error);
}

static bool choose_format(const char *name, int *choice, struct lw_error *error)
{
    struct lw_phrase known = {""};
    for (*choice = 0; lw_format_choices[*choice]; ++*choice) {
        if (strcasecmp(name, lw_format_choices[*choice]) == 0)
            return true;
        lw_phrase_add(&known, "%s%s", *choice ? ", " : "", lw_format_choices[*choice]);
    }
    return lw_fail(error, LW_CODE_BAD_ARGUMENT, "the format '%s' is none of %s", name, known.text);
}

bool lw_inspect_file(struct lw_arena *arena, const char *path, const char *format,
                     const char *encoding, struct lw_inspection *inspection, struct lw_error *error)
{
    struct subject subject = {.arena = arena};
    *inspection = (struct lw_inspection){.format_is_stated = format != NULL, .encoding = encoding};
    int choice = LW_FORMAT_BY_EXTENSION;
    if ((format && !choose_format(format, &choice, error)) ||
        !find_subject(&subject, path, choice, error))
        return false;
    if (encoding && !lw_format_takes_key(subject.format, "encoding"))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "%s is no table of text, so it has no encoding",
                       subject.file->name);
    if (!lw_input_decode(subject.file, encoding, error) || !list_parts(&subject, inspection, error))
        return false;
    inspection->format = subject.format->name;
    if (open_part(&subject, NULL, all_channels, &inspection->reader, error))
        return true;
    inspection->ambiguity = lw_arena_format(arena, "%s", error->message);
    inspection->chosen = largest_part(inspection);
    return inspection->chosen && open_chosen(&subject, inspection, error);
}
