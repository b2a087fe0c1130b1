/* Parses a pattern's alternatives, sequences, groups and repeats into a tree. */
#include "regex/syntax.h"

enum { MAX_REPEAT = 1000 };

static Term *read_choice(PatternReader *reader, int depth);

static bool take(PatternReader *reader, const char *text)
{
    bool found = starts_with(reader->at, text);
    reader->at += found ? strlen(text) : 0;
    return found;
}

static Term *new_term(PatternReader *reader, Term term)
{
    Term *copy = NEW(reader->pool, Term);
    *copy = term;
    return copy;
}

static void add_child(Term *parent, Term *child)
{
    child->previous = parent->last_child;
    parent->last_child = child;
}

/* In RE2, a number with a leading zero is not a count, so a{01} is literal text. */
static bool read_count(PatternReader *reader, int *count)
{
    if (!is_digit(reader->at[0]) || (reader->at[0] == '0' && is_digit(reader->at[1])))
        return false;
    for (*count = 0; is_digit(*reader->at); reader->at++)
        if (*count <= MAX_REPEAT)
            *count = *count * 10 + (*reader->at - '0');
    return true;
}

/* Braces that are not {n}, {n,} or {n,m} are literals. */
static bool read_braces(PatternReader *reader, Term *repeat)
{
    PatternReader ahead = *reader;
    if (!take(&ahead, "{") || !read_count(&ahead, &repeat->least))
        return false;
    if (!take(&ahead, ","))
        repeat->most = repeat->least;
    else if (*ahead.at != '}' && !read_count(&ahead, &repeat->most))
        return false;
    if (!take(&ahead, "}"))
        return false;
    reader->at = ahead.at;
    reader->failed |= repeat->least > MAX_REPEAT || repeat->most > MAX_REPEAT ||
                      (repeat->most != REGEX_UNBOUNDED && repeat->most < repeat->least);
    return true;
}

/* NULL if no repeat operator comes next. */
static Term *read_repeat(PatternReader *reader)
{
    Term repeat = {.kind = TERM_REPEAT, .most = REGEX_UNBOUNDED};
    if (take(reader, "+"))
        repeat.least = 1;
    else if (take(reader, "?"))
        repeat.most = 1;
    else if (!take(reader, "*") && !read_braces(reader, &repeat))
        return NULL;
    take(reader, "?"); /* Laziness changes where a match ends, not whether there is one. */
    return new_term(reader, repeat);
}

static Term *read_group(PatternReader *reader, int depth)
{
    if (take(reader, "?P<") || take(reader, "?<")) {
        const char *name = reader->at;
        while (is_name_character(*reader->at))
            reader->at++;
        reader->failed |= reader->at == name || !take(reader, ">");
    } else {
        take(reader, "?:");
    }
    Term *group = read_choice(reader, depth + 1);
    reader->failed |= !take(reader, ")");
    return group;
}

static Term *read_atom(PatternReader *reader, int depth)
{
    static const struct {
        const char *text;
        char anchor;
    } anchors[] = {{"^", 'A'}, {"\\A", 'A'}, {"$", 'z'}, {"\\z", 'z'}, {"\\b", 'b'}, {"\\B", 'B'}};
    if (take(reader, "("))
        return read_group(reader, depth);
    for (size_t i = 0; i < COUNT_OF(anchors); i++)
        if (take(reader, anchors[i].text))
            return new_term(reader, (Term){.kind = TERM_ANCHOR, .anchor = anchors[i].anchor});
    return new_term(reader, (Term){.kind = TERM_SET, .set = regex_read_set(reader)});
}

static Term *read_sequence(PatternReader *reader, int depth)
{
    Term *sequence = new_term(reader, (Term){.kind = TERM_SEQUENCE});
    while (!reader->failed && *reader->at && *reader->at != '|' && *reader->at != ')') {
        /* A repeat needs something before it. This also rejects flags, such as the ? in (?i). */
        if (read_repeat(reader)) {
            reader->failed = true;
            break;
        }
        Term *atom = read_atom(reader, depth);
        Term *repeat = read_repeat(reader);
        if (repeat)
            add_child(repeat, atom);
        add_child(sequence, repeat ? repeat : atom);
    }
    return sequence;
}

static Term *read_choice(PatternReader *reader, int depth)
{
    Term *choice = new_term(reader, (Term){.kind = TERM_CHOICE});
    reader->failed |= depth > MAX_NESTING;
    do
        add_child(choice, read_sequence(reader, depth));
    while (take(reader, "|"));
    return choice;
}

const Term *regex_parse(Pool *pool, const char *pattern)
{
    PatternReader reader = {pool, pattern};
    const Term *tree = read_choice(&reader, 0);
    return reader.failed || *reader.at ? NULL : tree;
}
