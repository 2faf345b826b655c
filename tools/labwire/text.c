#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static int answer_errno; // of a failure to print an answer, or 0

void phrase_add(struct phrase *phrase, const char *format, ...)
{
    char *end = strchr(phrase->text, '\0');
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, (size_t)(phrase->text + sizeof phrase->text - end), format, arguments);
    va_end(arguments);
}

struct phrase meant_by(const char *typed, const struct phrase *names)
{
    struct phrase meant = {""};
    labwire_suggest(typed, names->text, meant.text, sizeof meant.text, NULL);
    return meant;
}

void print_error(const char *format, ...)
{
    char text[BUFSIZ];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char escaped[sizeof "<U+001B>" * sizeof text];
    labwire_escape(text, escaped, sizeof escaped, NULL);
    fputs(escaped, stderr);
}

// An answer is flushed, so that a warning that follows it is seen after it.
void print_message(int32_t kind, const char *text, bool is_quiet)
{
    if (kind == LABWIRE_ANSWER) {
        if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
            answer_errno = errno;
    } else if (kind != LABWIRE_NOTE || !is_quiet) {
        fputs(text, stderr);
    }
}

bool flush_output(void)
{
    bool is_whole = fflush(stdout) == 0 && !ferror(stdout);
    errno = answer_errno ? answer_errno : errno;
    return is_whole;
}
