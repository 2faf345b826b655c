#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "io/formats/text/rows.h"

enum {
    FIRST_CAPACITY = 64 * 1024,
    LONGEST_LINE = 64 * 1024 * 1024,
};

static bool grow(struct lw_lines *lines)
{
    if (lines->capacity >= LONGEST_LINE)
        return lw_fail(&lines->error, LW_CODE_FILE_IO, "line %" PRId64 " of %s is longer than %s",
                       lines->next.line, lines->file->name, lw_bytes_phrase(LONGEST_LINE).text);
    size_t capacity = MAX(2 * lines->capacity, FIRST_CAPACITY);
    char *buffer = realloc(lines->buffer, capacity + 1);
    if (!buffer)
        return lw_fail_memory(&lines->error);
    lines->buffer = buffer;
    lines->capacity = capacity;
    return true;
}

// Makes the buffer start with the next line, and hold more of it than before.
static bool refill(struct lw_lines *lines)
{
    if (lines->origin == lines->next.position && lines->held == lines->capacity && !grow(lines))
        return false;
    lines->origin = lines->next.position;
    lines->held = (size_t)MIN(lines->file->size - lines->origin, (int64_t)lines->capacity);
    lines->buffer[lines->held] = 0;
    return lw_file_read(lines->file, lines->origin, lines->held, lines->buffer, &lines->error);
}

// False if the buffer does not hold the whole line.
static bool find_line(const struct lw_lines *lines, struct lw_line *line)
{
    const char *begin = lw_lines_held(lines);
    const char *limit = lines->buffer + lines->held;
    if (begin == limit)
        return false;
    const char *end = begin + strcspn(begin, "\r\n\"");
    line->has_quote = false;
    for (; end < limit && *end != '\r' && *end != '\n'; end += 1 + strcspn(end + 1, "\r\n"))
        line->has_quote |= *end == '"';
    line->text = lw_cell_between(begin, end);
    line->end_length = lw_line_end_length(end);
    return limit - end >= LW_LONGEST_LINE_END ||
           lines->origin + (int64_t)lines->held == lines->file->size;
}

bool lw_lines_read(struct lw_lines *lines, struct lw_line *line)
{
    if (lines->error.code || lines->next.position >= lines->file->size)
        return false;
    while (!find_line(lines, line))
        if (!refill(lines))
            return false;
    lines->next.position += (int64_t)(line->text.length + line->end_length);
    lines->next.line++;
    return true;
}

bool lw_lines_check(const struct lw_lines *lines, struct lw_error *error)
{
    if (lines->error.code)
        *error = lines->error;
    return !lines->error.code;
}

bool lw_lines_open(struct lw_lines *lines, const struct lw_file *file, struct lw_error *error)
{
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    *lines = (struct lw_lines){.file = file, .next.line = 1};
    if (file->size == 0)
        return lw_fail(error, LW_CODE_END_OF_FILE, "%s is empty", file->name);
    if (!refill(lines))
        return lw_lines_check(lines, error);
    size_t first_length = strcspn(lines->buffer, "\r\n");
    if ((first_length < lines->held && !lines->buffer[first_length]) || *lines->buffer == '\xFF')
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "line 1 of %s is not UTF-8 text; set 'encoding', to utf-16 for what Excel "
                       "calls Unicode Text",
                       file->name);
    if (strncmp(lines->buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        lines->next.position = sizeof BYTE_ORDER_MARK - 1;
    return true;
}
