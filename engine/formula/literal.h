// Numbers and truth values as a graph writes them, the same in every locale.
#pragma once

#include <stdint.h>

#include "base/dtype.h"
#include "base/text.h"

// A real number, which stays exact while it is an integer of 63 bits and a sign.
struct lw_scalar {
    bool is_integer;
    int64_t integer; // if is_integer
    double real;     // always
};

struct lw_scalar lw_scalar_integer(int64_t integer);
struct lw_scalar lw_scalar_real(double real);

// Makes an integer of 1e6 or 8.0. False if it has a fraction or is too large.
bool lw_scalar_whole(struct lw_scalar scalar, int64_t *integer);

// False if either is NaN.
bool lw_scalar_less(struct lw_scalar a, struct lw_scalar b);

// The shortest text that reads back as the same number.
struct lw_phrase lw_scalar_phrase(struct lw_scalar scalar);

// Reads 12, -0.5, 1e6, 0xff, inf or .nan at the start of `text`, and gives its length, or 0.
size_t lw_scan_scalar(const char *text, struct lw_scalar *scalar);

// Whether the text starts with an integer such as 010. YAML readers disagree on whether that is
// eight or ten, so it is refused.
bool lw_has_leading_zero(const char *text);

// These take the whole text.
bool lw_parse_scalar(const char *text, struct lw_scalar *scalar);
bool lw_parse_complex(const char *text, struct lw_number *number); // 2, 3j or 1 - 2j
bool lw_parse_truth(const char *text, bool *truth);                // true, yes or on; any case

// The number of letters, digits and '_' at the start of `text`.
size_t lw_word_length(const char *text);

// As lw_word_length, but 0 if the text starts with a digit.
size_t lw_name_length(const char *text);
