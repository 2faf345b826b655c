#include "nodes/data/data.h"

void lw_infer_failure(struct lw_infer *infer, const char *key, const struct lw_error *error)
{
    if (error->code == LW_CODE_BAD_ARGUMENT)
        lw_infer_error(infer, key, "%s", error->message);
    else
        lw_infer_unavailable(infer, key, error);
}

const struct lw_codec *lw_infer_codec(struct lw_infer *infer, int choice, const char *path,
                                      enum lw_purpose purpose, const struct lw_format **format)
{
    struct lw_error error;
    *format = lw_format_find(lw_infer_given(infer, "format") ? choice : LW_FORMAT_BY_EXTENSION,
                             path, purpose, &error);
    const struct lw_codec *codec = *format ? lw_format_codec(*format, purpose, &error) : NULL;
    if (!codec)
        lw_infer_failure(infer, "path", &error);
    return codec;
}
