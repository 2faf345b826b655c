#include "base/unit_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    HIGHEST_POWER = 1000 * LW_WHOLE_POWER,
    DEEPEST = 8,
    LONGEST_NUMBER = 4, // of digits in a power
};

static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
static const char *const separators[] = {" ", "*", "/", "^", "(", ")", "·", "⋅", "√", "⁻"};

struct parser {
    const char *next;
    int depth;
};

bool lw_symbol_is(struct lw_symbol symbol, const char *text)
{
    return strlen(text) == symbol.length && memcmp(text, symbol.text, symbol.length) == 0;
}

static bool add(struct lw_symbols *symbols, struct lw_symbol symbol)
{
    size_t at = 0;
    while (at < symbols->count &&
           (symbols->items[at].length != symbol.length ||
            memcmp(symbols->items[at].text, symbol.text, symbol.length) != 0))
        at++;
    if (at == LW_MOST_SYMBOLS)
        return false;
    symbol.power += at < symbols->count ? symbols->items[at].power : 0;
    symbols->count += at == symbols->count;
    symbols->items[at] = symbol;
    if (symbol.power == 0)
        memmove(symbols->items + at, symbols->items + at + 1,
                (--symbols->count - at) * sizeof symbol);
    return abs(symbol.power) <= HIGHEST_POWER;
}

bool lw_symbols_multiply(struct lw_symbols *symbols, const struct lw_symbols *other, int power)
{
    for (size_t i = 0; i < other->count; i++) {
        struct lw_symbol symbol = other->items[i];
        int64_t parts = (int64_t)symbol.power * power;
        if (parts % LW_WHOLE_POWER != 0 || llabs(parts / LW_WHOLE_POWER) > HIGHEST_POWER)
            return false;
        symbol.power = (int)(parts / LW_WHOLE_POWER);
        if (!add(symbols, symbol))
            return false;
    }
    return true;
}

static bool take(struct parser *parser, const char *text)
{
    bool is_next = strncmp(parser->next, text, strlen(text)) == 0;
    parser->next += is_next ? strlen(text) : 0;
    return is_next;
}

// Takes whichever of the texts comes next, and gives its index, or -1 if none does.
static int take_any(struct parser *parser, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (take(parser, texts[i]))
            return (int)i;
    return -1;
}

static bool ends_symbol(struct parser parser)
{
    return !*parser.next || take_any(&parser, separators, LW_COUNT(separators)) >= 0 ||
           take_any(&parser, superscripts, LW_COUNT(superscripts)) >= 0;
}

// Appends the digits to `number`, and gives ten to the power of how many there were.
static int64_t take_digits(struct parser *parser, int64_t *number)
{
    int64_t scale = 1;
    for (int i = 0; i < LONGEST_NUMBER && isdigit((unsigned char)*parser->next); i++, scale *= 10)
        *number = 10 * *number + (*parser->next++ - '0');
    return scale;
}

// Parses what follows a ^: 2, -1, 0.5 or (1/3).
static bool parse_exponent(struct parser *parser, int *power)
{
    bool is_enclosed = take(parser, "(");
    int sign = take(parser, "-") ? -1 : 1;
    int64_t above = 0;
    int64_t below = 1;
    if (take_digits(parser, &above) == 1)
        return false;
    if (take(parser, ".")) {
        below = take_digits(parser, &above);
    } else if (is_enclosed && take(parser, "/")) {
        below = 0;
        take_digits(parser, &below);
    }
    if (below == 0 || above * LW_WHOLE_POWER % below != 0)
        return false;
    *power = sign * (int)(above * LW_WHOLE_POWER / below);
    return !is_enclosed || take(parser, ")");
}

static bool parse_power(struct parser *parser, int *power)
{
    if (take(parser, "^") || take(parser, "**"))
        return parse_exponent(parser, power);
    bool is_negative = take(parser, "⁻");
    int digit = take_any(parser, superscripts, LW_COUNT(superscripts));
    *power = (is_negative ? -1 : 1) * (digit < 0 ? 1 : digit) * LW_WHOLE_POWER;
    return digit >= 0 || !is_negative;
}

static bool parse_product(struct parser *parser, struct lw_symbols *product);

// What stands in brackets is a product if it can be read as one, and otherwise one symbol.
static bool parse_enclosed(struct parser *parser, struct lw_symbols *inner)
{
    struct parser within = {parser->next, parser->depth + 1};
    struct lw_symbol symbol = {parser->next, strcspn(parser->next, "()"), LW_WHOLE_POWER};
    if (!lw_symbol_is_known(symbol) && within.depth <= DEEPEST && parse_product(&within, inner) &&
        take(&within, ")")) {
        parser->next = within.next;
        return true;
    }
    *inner = (struct lw_symbols){{symbol}, 1};
    parser->next += symbol.length;
    return symbol.length > 0 && take(parser, ")");
}

static bool parse_symbol(struct parser *parser, struct lw_symbols *inner)
{
    struct lw_symbol symbol = {parser->next, 0, LW_WHOLE_POWER};
    for (; !ends_symbol(*parser); parser->next++)
        symbol.length++;
    *inner = (struct lw_symbols){{symbol}, !lw_symbol_is(symbol, "1")};
    return symbol.length > 0 && (inner->count == 0 || !isdigit((unsigned char)*symbol.text));
}

static bool parse_factor(struct parser *parser, struct lw_symbols *factor)
{
    bool is_root =
        take(parser, "√") || (strncmp(parser->next, "sqrt(", 5) == 0 && take(parser, "sqrt"));
    struct lw_symbols inner = {0};
    int power = 0;
    return (take(parser, "(") ? parse_enclosed(parser, &inner) : parse_symbol(parser, &inner)) &&
           parse_power(parser, &power) &&
           lw_symbols_multiply(factor, &inner, is_root ? power / 2 : power);
}

static bool are_known(const struct lw_symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (!lw_symbol_is_known(symbols->items[i]))
            return false;
    return true;
}

// A space alone multiplies only known symbols, so "N m" is a product and "deg F" is not.
static bool parse_product(struct parser *parser, struct lw_symbols *product)
{
    bool is_spaced = false;
    for (int sign = 1;;) {
        struct lw_symbols factor = {0};
        parser->next += strspn(parser->next, " ");
        if (!parse_factor(parser, &factor) ||
            !lw_symbols_multiply(product, &factor, sign * LW_WHOLE_POWER) ||
            (is_spaced && !are_known(product)))
            return false;
        size_t spaces = strspn(parser->next, " ");
        parser->next += spaces;
        if (!*parser->next || *parser->next == ')')
            return true;
        bool divides = take(parser, "/");
        is_spaced = !divides && !take(parser, "*") && !take(parser, "·") && !take(parser, "⋅");
        if (is_spaced && (spaces == 0 || sign < 0))
            return false;
        sign = divides ? -1 : 1;
    }
}

struct lw_symbols lw_symbols_parse(const char *unit)
{
    struct lw_symbols whole = {{{unit, strlen(unit), LW_WHOLE_POWER}}, *unit != '\0'};
    struct lw_symbols symbols = {0};
    struct parser parser = {unit, 0};
    return *unit && !lw_symbol_is_known(whole.items[0]) && parse_product(&parser, &symbols) &&
                   !*parser.next
               ? symbols
               : whole;
}

static bool is_plain(struct lw_symbol symbol)
{
    for (size_t i = 0; i < symbol.length; i++)
        if (ends_symbol((struct parser){symbol.text + i, 0}))
            return false;
    return !isdigit((unsigned char)*symbol.text);
}

static const char *power_text(struct lw_arena *arena, int power)
{
    int divisor = LW_WHOLE_POWER;
    for (int rest = power; rest > 0;) {
        int next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    int above = power / divisor;
    int below = LW_WHOLE_POWER / divisor;
    return below > 2    ? lw_arena_format(arena, "^(%d/%d)", above, below)
           : below == 2 ? lw_arena_format(arena, "^%d.5", above / 2)
           : above > 1  ? lw_arena_format(arena, "^%d", above)
                        : "";
}

const char *lw_symbols_text(struct lw_arena *arena, const struct lw_symbols *symbols)
{
    const struct lw_symbol *first = symbols->items;
    if (symbols->count == 1 && first->power == LW_WHOLE_POWER)
        return lw_arena_string(arena, first->text, first->length);
    const char *text = "";
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (const struct lw_symbol *symbol = first; symbol < first + symbols->count; symbol++) {
            if (sign * symbol->power < 0)
                continue;
            const char *joint = sign > 0 ? (*text ? "*" : "") : (*text ? "/" : "1/");
            bool plain = is_plain(*symbol);
            text = lw_arena_format(arena, "%s%s%s%.*s%s%s", text, joint, plain ? "" : "(",
                                   (int)symbol->length, symbol->text, plain ? "" : ")",
                                   power_text(arena, sign * symbol->power));
        }
    }
    return text;
}
