/* Matches an object against a label selector, as a request to the API server spells it. */
#include "base/selector.h"

#include <string.h>

#define BETWEEN_CHOICES "=(), "

static bool is_among(const char *value, const char *choices, const char *end)
{
    for (size_t length; (choices += strspn(choices, BETWEEN_CHOICES)) < end; choices += length) {
        length = strcspn(choices, BETWEEN_CHOICES);
        if (length == strlen(value) && strncmp(value, choices, length) == 0)
            return true;
    }
    return false;
}

/* A term is KEY, !KEY, KEY=VALUE, KEY!=VALUE, KEY in (A,B) or KEY notin (A,B). */
static bool matches_term(const json_t *labels, const char *term, const char *end)
{
    term += strspn(term, " ");
    const char *negation = strstr(term, " notin");
    bool is_negated = term + strcspn(term, "!") < end || (negation && negation < end);
    term += *term == '!';
    const char *value = json_string_value(json_object_getn(labels, term, strcspn(term, "!= ,")));
    const char *choices = term + strcspn(term, "=(");
    bool holds = value && (choices >= end || (!*value && choices + strspn(choices, "=") == end) ||
                           is_among(value, choices, end));
    return holds != is_negated;
}

bool matches_selector(const json_t *object, const char *selector)
{
    for (size_t length; *selector; selector += length + (selector[length] == ',')) {
        length = strcspn(selector, ",(");
        length += selector[length] == '(' ? strcspn(selector + length, ")") : 0;
        length += selector[length] == ')';
        if (!matches_term(dig(object, "metadata.labels"), selector, selector + length))
            return false;
    }
    return true;
}
