// An expression as written, with Python's operators and precedence. Names and calls mean nothing
// yet: whoever takes the tree gives them their meaning and their types.
#pragma once

#include "base/arena.h"
#include "formula/literal.h"

// These limits bound the recursion of whatever walks a tree.
enum {
    LW_SYNTAX_MAX_NESTING = 64,
    LW_SYNTAX_MAX_TERMS = 2048,
};

enum lw_syntax_kind {
    LW_SYNTAX_NUMBER,    // `number`
    LW_SYNTAX_IMAGINARY, // `number` times 1j
    LW_SYNTAX_TEXT,      // `text`, written in quotes
    LW_SYNTAX_NAME,      // `text`
    LW_SYNTAX_CALL,      // of the function `text`

    // One argument. Here and below, `text` is the operator's symbol.
    LW_SYNTAX_PLUS,
    LW_SYNTAX_NEGATE,
    LW_SYNTAX_NOT,

    // Two arguments, by precedence: logic, comparisons, bits, arithmetic.
    LW_SYNTAX_OR,
    LW_SYNTAX_AND,
    LW_SYNTAX_EQUAL,
    LW_SYNTAX_UNEQUAL,
    LW_SYNTAX_LESS,
    LW_SYNTAX_AT_MOST,
    LW_SYNTAX_GREATER,
    LW_SYNTAX_AT_LEAST,
    LW_SYNTAX_BIT_OR,
    LW_SYNTAX_BIT_AND,
    LW_SYNTAX_SHIFT_LEFT,
    LW_SYNTAX_SHIFT_RIGHT,
    LW_SYNTAX_ADD,
    LW_SYNTAX_SUBTRACT,
    LW_SYNTAX_MULTIPLY,
    LW_SYNTAX_DIVIDE,
    LW_SYNTAX_FLOOR_DIVIDE,
    LW_SYNTAX_MODULO,
    LW_SYNTAX_POWER,
};

struct lw_syntax {
    enum lw_syntax_kind kind;
    size_t offset; // in bytes, of its literal, name or operator
    const char *text;
    struct lw_scalar number;
    LW_LIST(const struct lw_syntax *) args;
};

struct lw_syntax_error {
    size_t offset;
    const char *message;
};

// NULL, with the first problem in `error`, unless all of `text` is one expression.
const struct lw_syntax *lw_syntax_parse(struct lw_arena *arena, const char *text,
                                        struct lw_syntax_error *error);

// Applies an operator from LW_SYNTAX_EQUAL on to two numbers, as Python does, but with integers of
// 63 bits and a sign. A comparison gives 0 or 1. Returns NULL, or why there is no result.
const char *lw_arithmetic(enum lw_syntax_kind operation, struct lw_scalar a, struct lw_scalar b,
                          struct lw_scalar *result);
