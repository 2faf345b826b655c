#include "formula/literal.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/text.h"

#define DIGITS "0123456789"

struct lw_scalar lw_scalar_integer(int64_t integer)
{
    return (struct lw_scalar){.is_integer = true, .integer = integer, .real = (double)integer};
}

struct lw_scalar lw_scalar_real(double real)
{
    return (struct lw_scalar){.real = real};
}

bool lw_scalar_whole(struct lw_scalar scalar, int64_t *integer)
{
    if (!scalar.is_integer && (scalar.real != floor(scalar.real) || fabs(scalar.real) >= 0x1p63))
        return false;
    *integer = scalar.is_integer ? scalar.integer : (int64_t)scalar.real;
    return true;
}

bool lw_scalar_less(struct lw_scalar a, struct lw_scalar b)
{
    return a.is_integer && b.is_integer ? a.integer < b.integer : a.real < b.real;
}

struct lw_phrase lw_scalar_phrase(struct lw_scalar scalar)
{
    struct lw_phrase phrase = {""};
    if (scalar.is_integer) {
        lw_phrase_add(&phrase, "%" PRId64, scalar.integer);
        return phrase;
    }
    lw_locale previous = lw_use_c_locale();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(phrase.text, sizeof phrase.text, "%.*g", digits, scalar.real);
        if (strtod(phrase.text, NULL) == scalar.real)
            break;
    }
    lw_restore_locale(previous);
    return phrase;
}

static const char *after_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

bool lw_has_leading_zero(const char *text)
{
    const char *digits = after_sign(text);
    size_t count = strspn(digits, DIGITS);
    return count > 1 && digits[0] == '0' && digits[count] != '.';
}

size_t lw_scan_scalar(const char *text, struct lw_scalar *scalar)
{
    const char *digits = after_sign(text);
    if (isspace((unsigned char)*text) || lw_has_leading_zero(text))
        return 0;
    if (strncasecmp(digits, ".inf", 4) == 0 || strncasecmp(digits, ".nan", 4) == 0) {
        *scalar = lw_scalar_real(strtod(digits + 1, NULL) * (*text == '-' ? -1 : 1));
        return (size_t)(digits + 4 - text);
    }

    char *end = NULL;
    lw_locale previous = lw_use_c_locale();
    errno = 0;
    *scalar = lw_scalar_real(strtod(text, &end));
    bool overflowed = errno == ERANGE && isinf(scalar->real);
    lw_restore_locale(previous);

    char *integer_end = NULL;
    errno = 0;
    int64_t integer = strtoll(text, &integer_end, 0);
    if (integer_end == end && errno == 0)
        *scalar = lw_scalar_integer(integer);
    return overflowed ? 0 : (size_t)(end - text);
}

bool lw_parse_scalar(const char *text, struct lw_scalar *scalar)
{
    size_t length = lw_scan_scalar(text, scalar);
    return length > 0 && !text[length];
}

static bool parse_imaginary(const char *text, double *imag)
{
    struct lw_scalar scalar = {0};
    size_t length = lw_scan_scalar(text, &scalar);
    *imag = scalar.real;
    return length > 0 && strcasecmp(text + length, "j") == 0;
}

bool lw_parse_complex(const char *text, struct lw_number *number)
{
    struct lw_scalar real = {0};
    size_t length = lw_scan_scalar(text, &real);
    *number = (struct lw_number){.real = real.real};
    if (length == 0 || !text[length])
        return length > 0;

    const char *sign = text + length + strspn(text + length, " ");
    if (*sign != '+' && *sign != '-') {
        number->real = 0;
        return parse_imaginary(text, &number->imag);
    }
    if (!parse_imaginary(sign + 1 + strspn(sign + 1, " "), &number->imag))
        return false;
    if (*sign == '-')
        number->imag = -number->imag;
    return true;
}

bool lw_parse_truth(const char *text, bool *truth)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    for (size_t i = 0; words[i]; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *truth = i % 2;
            return true;
        }
    }
    return false;
}

size_t lw_word_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS);
}

size_t lw_name_length(const char *text)
{
    return isdigit((unsigned char)*text) ? 0 : lw_word_length(text);
}
