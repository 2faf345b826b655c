#include "io/formats/tdms/structure.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"

// LabVIEW writes text in the Windows code page, whatever the format says.
static const char *as_utf8(struct lw_arena *arena, const char *text)
{
    return lw_utf8_text(arena, text, strlen(text));
}

static struct lw_tdms_object *add(struct lw_tdms_catalog *catalog, struct lw_tdms_object *parent,
                                  const char *path, const char *name)
{
    struct lw_tdms_object *object = lw_names_find(&catalog->paths, path);
    if (object)
        return object;
    object = LW_NEW(catalog->arena, struct lw_tdms_object);
    *object = (struct lw_tdms_object){.id = catalog->objects.count,
                                      .path = path,
                                      .path_length = strlen(path),
                                      .name = name,
                                      .parent = parent};
    lw_names_add(&catalog->paths, catalog->arena, path, object);
    LW_PUSH(catalog->arena, catalog->objects, object);
    if (parent)
        LW_PUSH(catalog->arena, parent->children, object);
    return object;
}

// Takes /'name' from the start of `*rest`. NULL if that is not there.
static const char *take_name(struct lw_arena *arena, const char **rest)
{
    if (strncmp(*rest, "/'", 2) != 0)
        return NULL;
    char *name = lw_arena_alloc(arena, strlen(*rest), 1);
    char *end = name;
    for (const char *next = *rest + 2; *next; *end++ = *next++)
        if (*next == '\'' && *++next != '\'') {
            *rest = next;
            return as_utf8(arena, name);
        }
    return NULL;
}

struct lw_tdms_object *lw_tdms_catalog_add(struct lw_tdms_catalog *catalog, const char *path)
{
    struct lw_tdms_object *object = add(catalog, NULL, "/", NULL);
    if (strcmp(path, "/") == 0)
        return object;
    const char *rest = path;
    for (int depth = 0; depth < 2; depth++) {
        const char *name = take_name(catalog->arena, &rest);
        if (!name)
            return NULL;
        object = add(catalog, object, lw_arena_string(catalog->arena, path, (size_t)(rest - path)),
                     name);
        if (!*rest)
            return object;
    }
    return NULL;
}

const char *lw_tdms_path(struct lw_arena *arena, const char *parent, const char *name)
{
    char *doubled = lw_arena_alloc(arena, strlen(name) + 1, 2);
    for (char *end = doubled; *name; *end++ = *name++)
        if (*name == '\'')
            *end++ = '\'';
    return lw_arena_format(arena, "%s/'%s'", parent, doubled);
}

bool lw_tdms_property_is(const struct lw_tdms_object *object, const char *name,
                         struct lw_tdms_property value)
{
    const struct lw_tdms_property *known = lw_names_find(&object->properties, name);
    if (!known || known->text || value.text)
        return known && known->text && value.text && strcmp(known->text, value.text) == 0;
    return known->number == value.number || (isnan(known->number) && isnan(value.number));
}

void lw_tdms_property_set(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                          struct lw_tdms_property value)
{
    struct lw_tdms_property *known = lw_names_find(&object->properties, name);
    if (!known) {
        known = LW_NEW(arena, struct lw_tdms_property);
        lw_names_add(&object->properties, arena, lw_arena_string(arena, name, strlen(name)), known);
    }
    if (value.text)
        value.text = lw_arena_string(arena, value.text, strlen(value.text));
    *known = value;
    known->shown = value.text ? as_utf8(arena, value.text) : NULL;
}

const char *lw_tdms_text_of(const struct lw_tdms_object *object, const char *name)
{
    const struct lw_tdms_property *property = lw_names_find(&object->properties, name);
    return property ? property->shown : NULL;
}

double lw_tdms_number_of(const struct lw_tdms_object *object, const char *name)
{
    const struct lw_tdms_property *property = lw_names_find(&object->properties, name);
    return property ? property->number : NAN;
}
