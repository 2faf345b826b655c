// A line of a file as a compiler quotes it, with a caret under one token.
#pragma once

#include <stdio.h>

// The escape sequences that start and end a colour. Both are empty for none.
struct lw_ink {
    const char *on, *off;
};

// Lines and columns count from 1, in characters, and lines end as in YAML.
struct lw_excerpt_span {
    int line, column;
    int width; // 0 stands for the word that starts there
};

// Quotes a line as a compiler does, with a caret under the span. `text` is the whole file, in
// UTF-8. A long line is cut round the span, and what a terminal would hide or obey is spelt out.
// Prints nothing if the file has no such line, or it is empty.
void lw_excerpt_print(const char *text, struct lw_excerpt_span span, struct lw_ink ink,
                      FILE *stream);
