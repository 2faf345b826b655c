// Tells a typo from a different word. An edit distance cannot, since in mathematics one letter
// makes another function, as in atan, sinh, GEMV and i24. So only the edits that typing makes are
// allowed, and a shorter name allows fewer.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

// Lengths, in letters. A name shorter than WORD allows only a swap or a wrongly doubled letter.
enum {
    WORD = 4,
    LONG_WORD = 6,
    ROOM_FOR_TWO_TYPOS = 9,
    LONGEST_COMPARED = 64,
};

// A name in lower case, and without the _ and - between its parts.
struct word {
    char text[LONGEST_COMPARED + 2];
    bool is_code[LONGEST_COMPARED + 2]; // a digit, or a part of one letter, such as the x of log_x
    size_t letters;
};

static bool is_separator(char c)
{
    return c == '_' || c == '-';
}

// False if the text is too long to compare.
static bool read_word(const char *text, struct word *word)
{
    size_t length = 0;
    for (const char *c = text; *c; c++) {
        if (is_separator(*c))
            continue;
        if (length == LONGEST_COMPARED)
            return false;
        bool is_letter = isalpha((unsigned char)*c);
        bool is_alone = (c == text || is_separator(c[-1])) && (!c[1] || is_separator(c[1]));
        word->letters += is_letter;
        word->is_code[length] = !is_letter || is_alone;
        word->text[length++] = (char)tolower((unsigned char)*c);
    }
    return true;
}

// Whether the keys touch on a QWERTY keyboard: side by side or, for a long word, in any direction.
static bool are_neighbours(char a, char b, const struct word *name)
{
    enum {
        ROW = 11
    };
    static const char keys[] = "qwertyuiop asdfghjkl  zxcvbnm";
    if (!islower((unsigned char)a) || !islower((unsigned char)b) || !strchr(keys, a) ||
        !strchr(keys, b))
        return false;
    long apart = labs(strchr(keys, a) - strchr(keys, b));
    return apart == 1 || (name->letters >= LONG_WORD && (apart == ROW || apart == ROW - 1));
}

static bool sound_alike(char a, char b)
{
    static const char *const families[] = {"aeiouy", "csz", "ck"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strchr(families[i], a) && strchr(families[i], b))
            return true;
    return false;
}

// The next three judge one edit, where the name has text[at]. A letter before or after a name
// usually makes another one, as in IFFT and sind.

static bool may_be_extra(const char *typed, const struct word *name, size_t at)
{
    if (at == 0 || !isalpha((unsigned char)*typed))
        return false;
    char before = name->text[at - 1];
    char after = name->text[at];
    if (*typed == before || name->letters < WORD)
        return *typed == before;
    if (!after)
        return *typed == 's' ||
               (name->letters >= LONG_WORD && are_neighbours(*typed, before, name));
    return name->letters >= LONG_WORD || are_neighbours(*typed, before, name) ||
           are_neighbours(*typed, after, name);
}

static bool may_be_missing(const struct word *name, size_t at)
{
    if (!name->text[at] || name->is_code[at])
        return false;
    return at == 0 ? name->letters >= LONG_WORD
                   : name->letters >= WORD || name->text[at] == name->text[at - 1];
}

static bool may_be_wrong(char typed, const struct word *name, size_t at)
{
    const char *right = name->text + at;
    if (at == 0 || !typed || !*right || name->is_code[at])
        return false;
    bool doubles_the_other =
        (*right == right[-1] && typed == right[1]) || (*right == right[1] && typed == right[-1]);
    return doubles_the_other || (name->letters >= WORD && (are_neighbours(typed, *right, name) ||
                                                           sound_alike(typed, *right)));
}

// Whether at most `typos` edits turn the name, from text[at] on, into `typed`.
static bool is_within(const char *typed, const struct word *name, size_t at, size_t typos)
{
    for (; *typed && *typed == name->text[at]; typed++)
        at++;
    const char *right = name->text + at;
    if (!*typed && !*right)
        return true;
    if (typos-- == 0)
        return false;
    bool is_swap = *typed && *right && typed[0] == right[1] && typed[1] == right[0];
    return (is_swap && is_within(typed + 2, name, at + 2, typos)) ||
           (may_be_extra(typed, name, at) && is_within(typed + 1, name, at, typos)) ||
           (may_be_missing(name, at) && is_within(typed, name, at + 1, typos)) ||
           (may_be_wrong(*typed, name, at) && is_within(typed + 1, name, at + 1, typos));
}

void lw_spelling_offer(struct lw_spelling *spelling, const char *name)
{
    struct word typed = {0};
    struct word right = {0};
    if (!read_word(spelling->typed, &typed) || !read_word(name, &right))
        return;
    if (strcmp(typed.text, "sqr") == 0) // no typo for sqrt: in some languages it squares
        return;
    size_t most = right.letters >= ROOM_FOR_TWO_TYPOS ? 2 : 1;
    size_t typos = 0;
    while (typos <= most && !is_within(typed.text, &right, 0, typos))
        typos++;
    if (typos > most || (spelling->best && typos > spelling->typos))
        return;
    spelling->is_tied = spelling->best && typos == spelling->typos &&
                        (spelling->is_tied || strcmp(name, spelling->best) != 0);
    spelling->best = name;
    spelling->typos = typos;
}

bool lw_spelling_is_close(const struct lw_spelling *spelling)
{
    return spelling->best && !spelling->is_tied;
}
