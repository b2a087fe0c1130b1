/*
 * The common part of RE2, the syntax of a schema's "pattern", matched in linear time.
 * Flags such as (?i), Unicode classes, \Q...\E and octal escapes are not read.
 */
#ifndef SPECDRIFT_REGEX_H
#define SPECDRIFT_REGEX_H

#include "base/text.h"

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_CANNOT_TELL } Answer;

typedef struct Regex Regex;

/* NULL if the pattern is malformed, too large, or not of the part that is read. */
Regex *regex_compile(Pool *pool, const char *pattern, size_t length);
/* Whether it matches anywhere in the text. Each step is taken from `work`, until that runs out. */
Answer regex_search(Regex *regex, const char *text, size_t length, int64_t *work);

#endif
