/* Compiles a pattern to an NFA by Thompson's construction, and runs all its states in step. */
#include "regex/regex.h"

#include "regex/syntax.h"

enum { MAX_PATTERN_BYTES = 16 << 10, MAX_EXPANDED_TERMS = 20000, ACCEPT = 0, NO_CHARACTER = -1 };

typedef struct {
    const Term *term; /* A set or an anchor. If NULL, the state forks to `next` and `other`. */
    uint32_t next, other;
} State;

struct Regex {
    Pool *pool;
    State *states;
    size_t count;
    size_t expanded_terms;
    uint32_t start;
    /* Scratch space for a search: the states to try at this position and at the next. */
    uint32_t *pending, *advanced;
    uint64_t *tried_at;
    uint64_t position;
};

static uint32_t add_state(Regex *regex, const Term *term, uint32_t next, uint32_t other)
{
    *PUSH(regex->pool, regex->states, regex->count) = (State){term, next, other};
    return (uint32_t)regex->count - 1;
}

static bool is_too_large(const Regex *regex)
{
    return regex->expanded_terms > MAX_EXPANDED_TERMS;
}

static uint32_t build(Regex *regex, const Term *term, uint32_t next);

static uint32_t build_repeat(Regex *regex, const Term *repeat, uint32_t next)
{
    uint32_t start = next;
    if (repeat->most == REGEX_UNBOUNDED) {
        start = add_state(regex, NULL, next, next);
        uint32_t body = build(regex, repeat->last_child, start);
        regex->states[start].other = body;
    }
    for (int i = repeat->least; i < repeat->most && !is_too_large(regex); i++)
        start = add_state(regex, NULL, next, build(regex, repeat->last_child, start));
    for (int i = 0; i < repeat->least && !is_too_large(regex); i++)
        start = build(regex, repeat->last_child, start);
    return start;
}

/*
 * Build a term's states and return the first. A pattern is built from its end backwards, so that
 * the state that follows, `next`, always exists already.
 */
static uint32_t build(Regex *regex, const Term *term, uint32_t next)
{
    regex->expanded_terms++;
    if (is_too_large(regex))
        return next;
    if (term->kind == TERM_SET || term->kind == TERM_ANCHOR)
        return add_state(regex, term, next, next);
    if (term->kind == TERM_REPEAT)
        return build_repeat(regex, term, next);
    uint32_t start = next;
    for (const Term *child = term->last_child; child; child = child->previous)
        if (term->kind == TERM_SEQUENCE || child == term->last_child)
            start = build(regex, child, start);
        else
            start = add_state(regex, NULL, start, build(regex, child, next));
    return start;
}

Regex *regex_compile(Pool *pool, const char *pattern, size_t length)
{
    bool readable = length <= MAX_PATTERN_BYTES && strlen(pattern) == length;
    const Term *tree = readable ? regex_parse(pool, pattern) : NULL;
    if (!tree)
        return NULL;
    Regex *regex = NEW(pool, Regex);
    regex->pool = pool;
    regex->start = build(regex, tree, add_state(regex, NULL, ACCEPT, ACCEPT));
    if (is_too_large(regex))
        return NULL;
    /* At one position, each state is carried over at most once and adds at most one more. */
    regex->pending = NEW_ARRAY(pool, uint32_t, 2 * regex->count + 1);
    regex->advanced = NEW_ARRAY(pool, uint32_t, regex->count);
    regex->tried_at = NEW_ARRAY(pool, uint64_t, regex->count);
    return regex;
}

typedef struct {
    Regex *regex;
    int32_t before, after; /* The characters on either side of the position. */
    size_t alive;          /* How many states are in `advanced`. */
    int64_t work;
} Search;

static bool is_word_character(int32_t character)
{
    return character > 0 && character < 0x80 && is_name_character((char)character);
}

static bool anchor_holds(const Search *search, char anchor)
{
    if (anchor == 'A' || anchor == 'z')
        return (anchor == 'A' ? search->before : search->after) == NO_CHARACTER;
    bool boundary = is_word_character(search->before) != is_word_character(search->after);
    return boundary == (anchor == 'b');
}

/* Advance every live state by one character. True if a match ends before that character. */
static bool step(Search *search)
{
    Regex *regex = search->regex;
    size_t pending = search->alive;
    memcpy(regex->pending, regex->advanced, pending * sizeof *regex->pending);
    regex->pending[pending++] = regex->start;
    regex->position++;
    search->alive = 0;
    while (pending > 0) {
        uint32_t index = regex->pending[--pending];
        const State *state = &regex->states[index];
        if (index == ACCEPT)
            return true;
        if (regex->tried_at[index] == regex->position)
            continue;
        regex->tried_at[index] = regex->position;
        search->work -= 1 + (state->term ? (int64_t)state->term->set.count / 4 : 0);
        if (!state->term) {
            regex->pending[pending++] = state->next;
            regex->pending[pending++] = state->other;
        } else if (state->term->kind == TERM_ANCHOR) {
            if (anchor_holds(search, state->term->anchor))
                regex->pending[pending++] = state->next;
        } else if (regex_set_has(&state->term->set, (uint32_t)search->after)) {
            regex->advanced[search->alive++] = state->next;
        }
    }
    return false;
}

Answer regex_search(Regex *regex, const char *text, size_t length, int64_t *work)
{
    Search search = {.regex = regex, .after = NO_CHARACTER, .work = *work};
    const char *end = text + length;
    Answer answer = ANSWER_CANNOT_TELL;
    while (answer == ANSWER_CANNOT_TELL && search.work > 0) {
        search.before = search.after;
        search.after = text < end ? (int32_t)next_code_point(&text) : NO_CHARACTER;
        if (step(&search))
            answer = ANSWER_YES;
        else if (search.after == NO_CHARACTER)
            answer = ANSWER_NO;
    }
    *work = search.work;
    return answer;
}
