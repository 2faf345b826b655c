#include "nodes/data/common.h"

void lw_infer_failure(struct lw_infer *infer, const char *key, const struct lw_error *error)
{
    if (error->code == LW_CODE_BAD_ARGUMENT)
        lw_infer_error(infer, key, "%s", error->message);
    else
        lw_infer_unavailable(infer, key, error);
}

const struct lw_format *lw_infer_format(struct lw_infer *infer, int choice, const char *path,
                                        enum lw_purpose purpose)
{
    struct lw_error error;
    const struct lw_format *format = lw_format_find(
        lw_infer_given(infer, "format") ? choice : LW_FORMAT_BY_EXTENSION, path, purpose, &error);
    if (!format)
        lw_infer_failure(infer, "path", &error);
    return format;
}
