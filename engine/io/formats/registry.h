// The list of file formats. Nothing here loads a module, except lw_format_codec.
#pragma once

#include "io/formats/format.h"

struct lw_format {
    const char *name;
    const struct lw_codec *built_in; // NULL if the codec is in the module labwire-NAME.so
    const char *extensions[7];       // with their dots; ends with NULL
    const char *read_keys[8];        // Read's keys that not every format takes; ends with NULL
    const char *instead;             // set if the format can only be read: what to write instead
};

// The choices of the parameter `format`, and the format for each. Both end with a NULL name.
extern const char *const lw_format_choices[];
extern const struct lw_format lw_formats[];

enum {
    LW_FORMAT_BY_EXTENSION = -1
};

enum lw_purpose {
    LW_TO_READ,
    LW_TO_WRITE
};

// The format for an index among the choices. NULL if there is none that serves the purpose.
const struct lw_format *lw_format_find(int choice, const char *path, enum lw_purpose purpose,
                                       struct lw_error *error);

// NULL if the format's module cannot be loaded.
const struct lw_codec *lw_format_codec(const struct lw_format *format, enum lw_purpose purpose,
                                       struct lw_error *error);

// Whether the key is among the format's `read_keys`.
bool lw_format_takes_key(const struct lw_format *format, const char *key);
