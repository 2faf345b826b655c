// Precedence climbing, straight from the text.
#include "formula/syntax.h"

#include <ctype.h>
#include <string.h>

#define SPACE " \t\r\n"

// From the loosest to the tightest.
enum precedence {
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN,
    POWER
};

struct operation {
    const char *symbol;
    enum lw_syntax_kind kind;
    enum precedence precedence;
};

static const struct operation prefixes[] = {
    {"not", LW_SYNTAX_NOT, NOT},
    {"-", LW_SYNTAX_NEGATE, SIGN},
    {"+", LW_SYNTAX_PLUS, SIGN},
    {0},
};

// A symbol stands before any shorter one that it starts with.
static const struct operation infixes[] = {
    {"or", LW_SYNTAX_OR, OR},
    {"and", LW_SYNTAX_AND, AND},
    {"<<", LW_SYNTAX_SHIFT_LEFT, SHIFT},
    {">>", LW_SYNTAX_SHIFT_RIGHT, SHIFT},
    {"==", LW_SYNTAX_EQUAL, COMPARISON},
    {"!=", LW_SYNTAX_UNEQUAL, COMPARISON},
    {"<=", LW_SYNTAX_AT_MOST, COMPARISON},
    {">=", LW_SYNTAX_AT_LEAST, COMPARISON},
    {"<", LW_SYNTAX_LESS, COMPARISON},
    {">", LW_SYNTAX_GREATER, COMPARISON},
    {"|", LW_SYNTAX_BIT_OR, BIT_OR},
    {"&", LW_SYNTAX_BIT_AND, BIT_AND},
    {"+", LW_SYNTAX_ADD, SUM},
    {"-", LW_SYNTAX_SUBTRACT, SUM},
    {"**", LW_SYNTAX_POWER, POWER},
    {"*", LW_SYNTAX_MULTIPLY, PRODUCT},
    {"//", LW_SYNTAX_FLOOR_DIVIDE, PRODUCT},
    {"/", LW_SYNTAX_DIVIDE, PRODUCT},
    {"%", LW_SYNTAX_MODULO, PRODUCT},
    {0},
};

// Operators of other languages, and what to write instead.
static const struct {
    char typed;
    const char *advice;
} foreign_operators[] = {
    {'^', "a power is written '**'"}, {'=', "a test for equality is written '=='"},
    {'&', "'&&' is written 'and'"},   {'|', "'||' is written 'or'"},
    {'!', "'!' is written 'not'"},    {'$', "a name needs no '$' inside an expression"},
};

struct parser {
    struct lw_arena *arena;
    const char *text;
    const char *next; // never at a space
    int nesting, terms;
    struct lw_syntax_error *error;
};

static struct lw_syntax *parse_from(struct parser *parser, enum precedence loosest);

static void advance(struct parser *parser, size_t length)
{
    parser->next += length;
    parser->next += strspn(parser->next, SPACE);
}

static bool take(struct parser *parser, char wanted)
{
    if (*parser->next != wanted)
        return false;
    advance(parser, 1);
    return true;
}

LW_PRINTF(2) static struct lw_syntax *fail(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->error->offset = (size_t)(parser->next - parser->text);
    parser->error->message = lw_arena_vformat(parser->arena, format, arguments);
    va_end(arguments);
    return NULL;
}

static struct lw_syntax *expected(struct parser *parser, const char *what)
{
    const char *next = parser->next;
    if (!*next)
        return fail(parser, "expected %s at the end", what);
    for (size_t i = 0; i < LW_COUNT(foreign_operators); i++)
        if (*next == foreign_operators[i].typed)
            return fail(parser, "expected %s, not '%c'; %s", what, *next,
                        foreign_operators[i].advice);
    return fail(parser, "expected %s, not '%.*s'", what, (int)strcspn(next, SPACE), next);
}

static const struct operation *peek(const struct parser *parser, const struct operation *table)
{
    for (; table->symbol; table++) {
        size_t length = strlen(table->symbol);
        if (strncmp(parser->next, table->symbol, length) == 0 &&
            (!lw_word_length(table->symbol) || lw_word_length(parser->next) == length))
            return table;
    }
    return NULL;
}

// Makes a term of the next `length` bytes.
static struct lw_syntax *take_term(struct parser *parser, enum lw_syntax_kind kind, size_t length)
{
    if (++parser->terms > LW_SYNTAX_MAX_TERMS)
        return fail(parser, "the expression has more than %d terms", LW_SYNTAX_MAX_TERMS);
    struct lw_syntax *term = LW_NEW(parser->arena, struct lw_syntax);
    term->kind = kind;
    term->offset = (size_t)(parser->next - parser->text);
    term->text = lw_arena_string(parser->arena, parser->next, length);
    advance(parser, length);
    return term;
}

static struct lw_syntax *add_argument(struct parser *parser, struct lw_syntax *term,
                                      enum precedence loosest)
{
    const struct lw_syntax *argument = term ? parse_from(parser, loosest) : NULL;
    if (!argument)
        return NULL;
    LW_PUSH(parser->arena, term->args, argument);
    return term;
}

static struct lw_syntax *parse_number(struct parser *parser)
{
    if (lw_has_leading_zero(parser->next))
        return fail(parser, "an integer cannot start with 0");
    struct lw_scalar number;
    size_t length = lw_scan_scalar(parser->next, &number);
    if (length == 0)
        return fail(parser, "the number is too large");
    bool imaginary = parser->next[length] == 'j' || parser->next[length] == 'J';
    struct lw_syntax *term =
        take_term(parser, imaginary ? LW_SYNTAX_IMAGINARY : LW_SYNTAX_NUMBER, length + imaginary);
    if (term)
        term->number = number;
    return term;
}

static struct lw_syntax *parse_text(struct parser *parser)
{
    const char *start = parser->next + 1;
    const char *end = strchr(start, *parser->next);
    if (!end)
        return fail(parser, "the quote is never closed");
    struct lw_syntax *term = take_term(parser, LW_SYNTAX_TEXT, (size_t)(end - start) + 2);
    if (term)
        term->text = lw_arena_string(parser->arena, start, (size_t)(end - start));
    return term;
}

static struct lw_syntax *parse_name_or_call(struct parser *parser)
{
    if (strncmp(parser->next, "np.", strlen("np.")) == 0)
        return fail(parser, "leave out 'np.'; write sqrt(x) and pi");
    struct lw_syntax *term = take_term(parser, LW_SYNTAX_NAME, lw_name_length(parser->next));
    if (!term || !take(parser, '('))
        return term;
    term->kind = LW_SYNTAX_CALL;
    if (take(parser, ')'))
        return term;
    do {
        if (!add_argument(parser, term, OR))
            return NULL;
    } while (take(parser, ','));
    return take(parser, ')') ? term : expected(parser, "',' or ')'");
}

static struct lw_syntax *parse_operand(struct parser *parser, enum precedence loosest)
{
    const struct operation *prefix = peek(parser, prefixes);
    if (prefix && prefix->precedence >= loosest) {
        struct lw_syntax *term = take_term(parser, prefix->kind, strlen(prefix->symbol));
        return add_argument(parser, term, prefix->precedence);
    }
    if (take(parser, '(')) {
        struct lw_syntax *inner = parse_from(parser, OR);
        return !inner || take(parser, ')') ? inner : expected(parser, "')'");
    }
    const char *next = parser->next;
    if (isdigit((unsigned char)next[*next == '.']))
        return parse_number(parser);
    if (*next == '"' || *next == '\'')
        return parse_text(parser);
    if (lw_name_length(next) && !prefix && !peek(parser, infixes))
        return parse_name_or_call(parser);
    return expected(parser, "a value");
}

static struct lw_syntax *parse_infix(struct parser *parser, const struct operation *infix,
                                     const struct lw_syntax *left)
{
    struct lw_syntax *term = take_term(parser, infix->kind, strlen(infix->symbol));
    if (term)
        LW_PUSH(parser->arena, term->args, left);

    // A power groups from the right, and its exponent may have a sign.
    term = add_argument(parser, term, infix->precedence == POWER ? SIGN : infix->precedence + 1);

    const struct operation *after = term ? peek(parser, infixes) : NULL;
    if (after && after->precedence == COMPARISON && infix->precedence == COMPARISON)
        return fail(parser, "comparisons do not chain; join them with 'and'");
    return term;
}

// An expression whose operators bind at least as tightly as `loosest`.
static struct lw_syntax *parse_from(struct parser *parser, enum precedence loosest)
{
    if (parser->nesting > LW_SYNTAX_MAX_NESTING)
        return fail(parser, "the expression nests deeper than %d", LW_SYNTAX_MAX_NESTING);
    parser->nesting++;
    struct lw_syntax *left = parse_operand(parser, loosest);
    while (left) {
        const struct operation *infix = peek(parser, infixes);
        if (!infix || infix->precedence < loosest)
            break;
        left = parse_infix(parser, infix, left);
    }
    parser->nesting--;
    return left;
}

const struct lw_syntax *lw_syntax_parse(struct lw_arena *arena, const char *text,
                                        struct lw_syntax_error *error)
{
    struct parser parser = {.arena = arena, .text = text, .next = text, .error = error};
    advance(&parser, 0);
    const struct lw_syntax *tree = parse_from(&parser, OR);
    if (!tree || !*parser.next)
        return tree;
    if (*parser.next == '[')
        return expected(&parser, "an operator (a Slice node picks elements)");
    return expected(&parser, strncmp(parser.next, "if ", 3) == 0
                                 ? "an operator (where(condition, a, b) chooses)"
                                 : "an operator");
}
