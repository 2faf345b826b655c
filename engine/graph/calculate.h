// Works out a $(…): an expression over controls and the headers of data files.
#pragma once

#include "formula/syntax.h"
#include "graph/substitute.h"

// What stands after a '$', without the parentheses round it.
struct lw_reference {
    struct lw_scope *scope;
    const struct lw_yaml *scalar; // the scalar that holds it
    size_t offset;                // of `text` within the scalar's text
    const char *text;
};

// Both give NULL after an error.
const struct lw_syntax *lw_reference_parse(const struct lw_reference *reference);
const struct lw_yaml *lw_calculate(const struct lw_reference *reference,
                                   const struct lw_syntax *tree);
