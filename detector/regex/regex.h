/*
 * Matches a schema's "pattern" in linear time, for the commonly used part of RE2's syntax. Flags
 * such as (?i), Unicode classes, \Q...\E and octal escapes are not supported.
 */
#ifndef SPECDRIFT_REGEX_H
#define SPECDRIFT_REGEX_H

#include "base/text.h"

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_CANNOT_TELL } Answer;

typedef struct Regex Regex;

/* NULL if the pattern is malformed, is too large, or uses unsupported syntax. */
Regex *regex_compile(Pool *pool, const char *pattern, size_t length);
/*
 * Whether the pattern matches anywhere in the text. Each step is subtracted from the budget `work`,
 * and the answer is ANSWER_CANNOT_TELL if that runs out.
 */
Answer regex_search(Regex *regex, const char *text, size_t length, int64_t *work);

#endif
