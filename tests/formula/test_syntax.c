#include "formula/syntax.h"
#include "support/random.h"
#include "support/suite.h"

// "(+ 1 (f x))", with each leaf's kind told by its form.
static const char *shown(const struct lw_syntax *term)
{
    if (term->kind == LW_SYNTAX_NUMBER || term->kind == LW_SYNTAX_IMAGINARY)
        return lw_arena_format(test_arena, "%g%s", term->number.real,
                               term->kind == LW_SYNTAX_IMAGINARY ? "j" : "");
    if (term->kind == LW_SYNTAX_TEXT)
        return lw_arena_format(test_arena, "<%s>", term->text);
    if (term->kind == LW_SYNTAX_NAME)
        return term->text;
    const char *text = term->text;
    LW_EACH (argument, term->args)
        text = lw_arena_format(test_arena, "%s %s", text, shown(*argument));
    return lw_arena_format(test_arena, "(%s)", text);
}

static const struct {
    const char *text, *tree;
} trees[] = {
    {" 1 + 2*3 ", "(+ 1 (* 2 3))"},
    {"(1 + 2) * 3", "(* (+ 1 2) 3)"},
    {"a - b - c", "(- (- a b) c)"},
    {"a / b // c % d", "(% (// (/ a b) c) d)"},
    {"-a ** -b ** c", "(- (** a (- (** b c))))"},
    {"a ** -b * c", "(* (** a (- b)) c)"},
    {"a | b & c << d + e >> f", "(| a (& b (>> (<< c (+ d e)) f)))"},
    {"a & 1 == 0", "(== (& a 1) 0)"},
    {"a or not b <= c and d != e", "(or a (and (not (<= b c)) (!= d e)))"},
    {"(a < b) >= c", "(>= (< a b) c)"},
    {"notch or order", "(or notch order)"},
    {"clip(x, .5,\n f()) * 2.5e1j", "(* (clip x 0.5 (f)) 25j)"},
    {"stem('a, \"b\")')", "(stem <a, \"b\")>)"},
};

START_TEST(precedence_is_pythons)
{
    struct lw_syntax_error error = {0};
    const struct lw_syntax *tree = lw_syntax_parse(test_arena, trees[_i].text, &error);
    ck_assert_msg(tree, "%s", error.message);
    ck_assert_str_eq(shown(tree), trees[_i].tree);
}

START_TEST(terms_know_their_places)
{
    struct lw_syntax_error error;
    const struct lw_syntax *sum = lw_syntax_parse(test_arena, " ab + (f( 3))", &error);
    ck_assert_uint_eq(sum->offset, 4);
    ck_assert_uint_eq(sum->args.items[0]->offset, 1);
    ck_assert_uint_eq(sum->args.items[1]->offset, 7);
    ck_assert_uint_eq(sum->args.items[1]->args.items[0]->offset, 10);
}

static const struct {
    const char *text;
    size_t offset;
    const char *words;
} mistakes[] = {
    {"", 0, "expected a value at the end"},
    {"1 +", 3, "expected a value"},
    {"2 x", 2, "expected an operator, not 'x'"},
    {"(1", 2, "expected ')'"},
    {"f(1 2)", 4, "expected ',' or ')'"},
    {"2 ^ 3", 2, "'**'"},
    {"a = b", 2, "'=='"},
    {"a && b", 3, "'and'"},
    {"$a", 0, "needs no '$'"},
    {"1 + not a", 4, "expected a value, not 'not'"},
    {"and", 0, "expected a value"},
    {"a < b < c", 6, "do not chain"},
    {"1 + 010", 4, "cannot start with 0"},
    {"1e999", 0, "too large"},
    {"f('a)", 2, "never closed"},
};

START_TEST(a_mistake_has_a_place_and_a_cause)
{
    struct lw_syntax_error error;
    ck_assert_ptr_null(lw_syntax_parse(test_arena, mistakes[_i].text, &error));
    ck_assert_uint_eq(error.offset, mistakes[_i].offset);
    assert_contains(error.message, mistakes[_i].words);
}

static const struct {
    const char *unit, *words;
} excesses[] = {{"(", "deeper than 64"},
                {"-", "deeper than 64"},
                {"f(", "deeper than 64"},
                {"2**", "deeper than 64"},
                {"1+", "2048 terms"}};

START_TEST(an_endless_expression_is_refused)
{
    const size_t repeats = 100000;
    char *text = lw_arena_alloc(test_arena, repeats + 1, strlen(excesses[_i].unit));
    char *end = text;
    for (size_t i = 0; i < repeats; i++)
        end = stpcpy(end, excesses[_i].unit);
    struct lw_syntax_error error;
    ck_assert_ptr_null(lw_syntax_parse(test_arena, text, &error));
    assert_contains(error.message, excesses[_i].words);
}

START_TEST(any_text_gives_a_tree_or_a_place_within_it)
{
    static const char alphabet[] = "01.ejx()+-*/<=&|,' ";
    uint64_t seed = 2;
    for (int round = 0; round < 5000; round++) {
        size_t length = (size_t)random_below(&seed, 10);
        char *text = lw_arena_alloc(test_arena, length + 1, 1);
        for (size_t i = 0; i < length; i++)
            text[i] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        struct lw_syntax_error error = {0};
        const struct lw_syntax *tree = lw_syntax_parse(test_arena, text, &error);
        ck_assert(tree ? tree->offset < length : error.message && error.offset <= length);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, precedence_is_pythons, 0, LW_COUNT(trees));
    tcase_add_test(tests, terms_know_their_places);
    tcase_add_loop_test(tests, a_mistake_has_a_place_and_a_cause, 0, LW_COUNT(mistakes));
    tcase_add_loop_test(tests, an_endless_expression_is_refused, 0, LW_COUNT(excesses));
    tcase_add_test(tests, any_text_gives_a_tree_or_a_place_within_it);
}
