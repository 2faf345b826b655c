// Locales, encodings and patterns.
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

typedef locale_t lw_locale;

// Both set the calling thread's locale, whatever the host program has chosen, and give the previous
// one. In both, numbers have a decimal point. In the UTF-8 locale, mbrtowc and wcwidth know UTF-8.
lw_locale lw_use_c_locale(void);
lw_locale lw_use_utf8_locale(void);
void lw_restore_locale(lw_locale previous);

// Converts to UTF-8 from an encoding such as "cp1252" or "utf-16". NULL if that is unknown.
struct lw_decoder *lw_decoder_open(const char *encoding);
void lw_decoder_close(struct lw_decoder *decoder);

// Converts the whole characters of `bytes` that fit in `room`, and moves `from` and `into` past
// them. False if it stopped at bytes that are no character.
bool lw_decoder_convert(struct lw_decoder *decoder, char **from, size_t bytes, char **into,
                        size_t room);

// Whether all of the text matches a shell's pattern of *, ? and [a-z]. A slash is like any letter.
bool lw_wildcard_matches(const char *pattern, const char *text);

// The offsets of what a regular expression, or a group of it, matched. Both are -1 for no match.
struct lw_submatch {
    int begin, end;
};

enum {
    LW_MOST_SUBMATCHES = 10
};

// Compiles a POSIX extended regular expression, which must be valid, to ignore letter case. NULL if
// memory ran out.
struct lw_regex *lw_regex_compile(const char *pattern);
void lw_regex_free(struct lw_regex *regex);

// Finds the first match. parts[0] is all of it, and the rest are its groups.
bool lw_regex_search(const struct lw_regex *regex, const char *text,
                     struct lw_submatch parts[static LW_MOST_SUBMATCHES]);
