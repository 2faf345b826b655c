#include "io/formats/tiff/internal.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"

// Each pointer is to the element that is open, or NULL.
struct parser {
    struct lw_arena *arena;
    struct lw_ome *ome;
    bool is_ome;
    struct lw_ome_image *image;
    struct lw_ome_run *run;
    struct lw_strbuf *uuid;
    const char *annotation;
    int64_t *labels; // the size of a modulo that lists its steps
};

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *find(const char **attributes, const char *key)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, key) == 0)
            return attributes[1];
    return NULL;
}

static const char *text_of(const struct parser *parser, const char **attributes, const char *key)
{
    const char *text = find(attributes, key);
    return text && *text ? lw_utf8_text(parser->arena, text, strlen(text)) : NULL;
}

static int64_t count_of(const char **attributes, const char *key, int64_t otherwise)
{
    const char *text = find(attributes, key);
    if (!text)
        return otherwise;
    char *end;
    int64_t count = strtoll(text, &end, 10);
    return end > text && !*end && count >= 0 && count <= INT32_MAX ? count : -1;
}

static void start_pixels(const struct parser *parser, const char **attributes)
{
    static const char *const keys[LW_OME_RANK] = {"SizeZ", "SizeC", "SizeT"};
    parser->image->order = text_of(parser, attributes, "DimensionOrder");
    for (int i = 0; i < LW_OME_RANK; i++)
        parser->image->size[i] = count_of(attributes, keys[i], 1);
}

// With no count, a run has one page if it names one, and otherwise all.
static void start_run(struct parser *parser, const char **attributes)
{
    static const char *const keys[LW_OME_RANK] = {"FirstZ", "FirstC", "FirstT"};
    struct lw_ome_image *image = parser->image;
    int64_t count = count_of(attributes, "NumPlanes", find(attributes, "IFD") ? 1 : 0);
    count = count_of(attributes, "PlaneCount", count);
    struct lw_ome_run run = {.page = count_of(attributes, "IFD", 0),
                             .count = count ? count : INT32_MAX};
    for (int i = 0; i < LW_OME_RANK; i++)
        run.first[i] = count_of(attributes, keys[i], 0);
    LW_PUSH(parser->arena, image->runs, run);
    parser->run = &image->runs.items[image->runs.count - 1];
}

static void start_in_image(struct parser *parser, const char *name, const char **attributes)
{
    struct lw_ome_image *image = parser->image;
    if (strcmp(name, "Pixels") == 0) {
        start_pixels(parser, attributes);
    } else if (strcmp(name, "Channel") == 0) {
        image->samples = count_of(attributes, "SamplesPerPixel", image->samples);
        LW_PUSH(parser->arena, image->channels, text_of(parser, attributes, "Name"));
    } else if (strcmp(name, "TiffData") == 0) {
        start_run(parser, attributes);
    } else if (strcmp(name, "UUID") == 0 && parser->run) {
        parser->run->file = text_of(parser, attributes, "FileName");
        parser->uuid = LW_NEW(parser->arena, struct lw_strbuf);
        parser->uuid->arena = parser->arena;
    } else if (strcmp(name, "AnnotationRef") == 0 && text_of(parser, attributes, "ID")) {
        LW_PUSH(parser->arena, image->annotations, text_of(parser, attributes, "ID"));
    }
}

// A modulo's steps are a range that includes its end, or else a list of labels.
static void start_modulo(struct parser *parser, char dimension, const char **attributes)
{
    static const char letters[] = LW_OME_DIMENSIONS;
    const char *letter = dimension ? strchr(letters, dimension) : NULL;
    if (!letter || !parser->annotation)
        return;
    struct lw_ome_modulo *fresh = LW_NEW(parser->arena, struct lw_ome_modulo);
    struct lw_ome_modulo *known =
        lw_names_add(&parser->ome->modulos, parser->arena, parser->annotation, fresh);
    int64_t *size = &(known ? known : fresh)->size[letter - letters];
    const char *start = find(attributes, "Start");
    const char *end = find(attributes, "End");
    const char *step = find(attributes, "Step");
    parser->labels = start && end ? NULL : size;
    if (!start || !end)
        return;
    double steps = (strtod(end, NULL) - strtod(start, NULL)) / (step ? strtod(step, NULL) : 1);
    *size = steps >= 0 && steps < INT32_MAX ? llround(steps) + 1 : 0;
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct parser *parser = context;
    struct lw_ome *ome = parser->ome;
    name = local_name(name);
    if (parser->image) {
        start_in_image(parser, name, attributes);
    } else if (strcmp(name, "OME") == 0) {
        parser->is_ome = true;
        ome->uuid = text_of(parser, attributes, "UUID");
    } else if (strcmp(name, "Image") == 0 && !parser->annotation) {
        LW_PUSH(parser->arena, ome->images,
                (struct lw_ome_image){.name = text_of(parser, attributes, "Name")});
        parser->image = &ome->images.items[ome->images.count - 1];
    } else if (strcmp(name, "BinaryOnly") == 0) {
        ome->metadata_file = text_of(parser, attributes, "MetadataFile");
    } else if (strcmp(name, "XMLAnnotation") == 0) {
        parser->annotation = text_of(parser, attributes, "ID");
    } else if (strncmp(name, "ModuloAlong", strlen("ModuloAlong")) == 0) {
        start_modulo(parser, name[strlen("ModuloAlong")], attributes);
    } else if (strcmp(name, "Label") == 0 && parser->labels) {
        ++*parser->labels;
    }
}

static void on_text(void *context, const char *text, int length)
{
    const struct parser *parser = context;
    for (int i = 0; parser->uuid && i < length; i++)
        if (!strchr(" \t\r\n", text[i]))
            lw_strbuf_append(parser->uuid, &text[i], 1);
}

static void on_end(void *context, const char *name)
{
    struct parser *parser = context;
    name = local_name(name);
    if (parser->uuid && parser->run && parser->uuid->length > 0)
        parser->run->uuid = lw_strbuf_text(parser->uuid);
    parser->uuid = NULL;
    if (strcmp(name, "TiffData") == 0 || strcmp(name, "Image") == 0)
        parser->run = NULL;
    if (strcmp(name, "Image") == 0)
        parser->image = NULL;
    if (strcmp(name, "XMLAnnotation") == 0)
        parser->annotation = NULL;
    if (strcmp(name, "Label") != 0)
        parser->labels = NULL;
}

static void free_parser(void *expat)
{
    XML_ParserFree(expat);
}

// Some programs leave Latin-1 in what they declare as UTF-8, so the text is cleaned first.
const struct lw_ome *lw_ome_parse(struct lw_arena *arena, const char *text)
{
    if (!strstr(text, "<OME") && !strstr(text, ":OME"))
        return NULL;
    struct parser parser = {arena, .ome = LW_NEW(arena, struct lw_ome)};
    XML_Parser expat = XML_ParserCreate("UTF-8");
    if (!expat)
        lw_arena_give_up(arena);
    lw_arena_defer(arena, free_parser, expat);
    XML_SetUserData(expat, &parser);
    XML_SetElementHandler(expat, on_start, on_end);
    XML_SetCharacterDataHandler(expat, on_text);
    text += strcspn(text, "<");
    text = lw_utf8_text(arena, text, strlen(text));
    if (XML_Parse(expat, text, (int)strnlen(text, INT32_MAX), true) != XML_STATUS_OK)
        parser.ome->fault = XML_ErrorString(XML_GetErrorCode(expat));
    return parser.is_ome || (parser.ome->fault && strstr(text, "<OME ")) ? parser.ome : NULL;
}
