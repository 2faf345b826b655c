#include "os/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <iconv.h>
#include <regex.h>
#include <stdint.h>
#include <stdlib.h>

#include "os/thread.h"

static locale_t c_locale, utf8_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static void make_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

lw_locale lw_use_c_locale(void)
{
    static lw_once once = LW_ONCE_INIT;
    lw_call_once(&once, make_c_locale);
    return uselocale(c_locale);
}

lw_locale lw_use_utf8_locale(void)
{
    static lw_once once = LW_ONCE_INIT;
    lw_call_once(&once, make_utf8_locale);
    return uselocale(utf8_locale);
}

void lw_restore_locale(lw_locale previous)
{
    uselocale(previous);
}

struct lw_decoder *lw_decoder_open(const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? NULL : converter;
}

void lw_decoder_close(struct lw_decoder *decoder)
{
    iconv_close(decoder);
}

bool lw_decoder_convert(struct lw_decoder *decoder, char **from, size_t bytes, char **into,
                        size_t room)
{
    return iconv(decoder, from, &bytes, into, &room) != (size_t)-1 || errno != EILSEQ;
}

bool lw_wildcard_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

struct lw_regex {
    regex_t native;
};

struct lw_regex *lw_regex_compile(const char *pattern)
{
    struct lw_regex *regex = malloc(sizeof *regex);
    if (regex && regcomp(&regex->native, pattern, REG_EXTENDED | REG_ICASE) == 0)
        return regex;
    free(regex);
    return NULL;
}

void lw_regex_free(struct lw_regex *regex)
{
    regfree(&regex->native);
    free(regex);
}

bool lw_regex_search(const struct lw_regex *regex, const char *text,
                     struct lw_submatch parts[static LW_MOST_SUBMATCHES])
{
    regmatch_t found[LW_MOST_SUBMATCHES];
    if (regexec(&regex->native, text, LW_MOST_SUBMATCHES, found, 0) != 0)
        return false;
    for (size_t i = 0; i < LW_MOST_SUBMATCHES; i++)
        parts[i] = (struct lw_submatch){found[i].rm_so, found[i].rm_eo};
    return true;
}
