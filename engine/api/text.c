// Text into a caller's buffer, and the calls that give text and need no graph.
#include <stdlib.h>
#include <string.h>

#include "api/run_object.h"
#include "base/error.h"
#include "base/utf8.h"

enum labwire_status lw_copy_text(struct lw_text_out out, const char *text)
{
    text = text ? text : "";
    size_t length = strlen(text);
    if (out.capacity < 0 || (!out.text && out.capacity > 0))
        return LABWIRE_BAD_ARGUMENT;
    if (out.needed)
        *out.needed = (int32_t)MIN(length + 1, INT32_MAX);
    if (out.capacity == 0)
        return LABWIRE_TRUNCATED;
    size_t kept = MIN(length, (size_t)out.capacity - 1);
    while (kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80)
        kept--;
    memcpy(out.text, text, kept);
    out.text[kept] = '\0';
    return kept < length ? LABWIRE_TRUNCATED : LABWIRE_OK;
}

// It goes a piece at a time, since a signal handler can allocate nothing.
int32_t labwire_escape(const char *text, char *escaped, int32_t capacity, int32_t *needed)
{
    enum labwire_status status =
        text ? lw_copy_text((struct lw_text_out){escaped, capacity, NULL}, "")
             : LABWIRE_BAD_ARGUMENT;
    if (status == LABWIRE_BAD_ARGUMENT)
        return status;
    size_t length = 0;
    for (char piece[128]; *text; length += strlen(piece)) {
        text = lw_escape_controls(text, piece, sizeof piece);
        if (status == LABWIRE_OK)
            status = lw_copy_text(
                (struct lw_text_out){escaped + length, capacity - (int32_t)length, NULL}, piece);
    }
    if (needed)
        *needed = (int32_t)MIN(length + 1, INT32_MAX);
    return status;
}

int32_t labwire_suggest(const char *typed, const char *names, char *meant, int32_t capacity,
                        int32_t *needed)
{
    if (!typed || !names)
        return LABWIRE_BAD_ARGUMENT;
    char *words = strdup(names);
    if (!words)
        return LABWIRE_EXHAUSTED;
    struct lw_numerics numerics = lw_numerics_reset();
    struct lw_spelling spelling = {.typed = typed};
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        lw_spelling_offer(&spelling, word);
    lw_numerics_restore(&numerics);
    enum labwire_status status = lw_copy_text((struct lw_text_out){meant, capacity, needed},
                                              lw_spelling_is_close(&spelling) ? spelling.best : "");
    free(words);
    return status;
}

int32_t labwire_running_library(char *library, int32_t library_capacity, char *file,
                                int32_t file_capacity)
{
    struct lw_crash_context context = lw_crash_context();
    lw_copy_text((struct lw_text_out){library, library_capacity, NULL}, context.library);
    labwire_escape(context.library ? context.file : "", file, file_capacity, NULL);
    return LABWIRE_OK;
}
