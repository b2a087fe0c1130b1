/* Declares what the files that validate numbers, strings, lists and maps have in common. */
#ifndef SPECDRIFT_SCHEMA_CHECK_H
#define SPECDRIFT_SCHEMA_CHECK_H

#include "crd/schema.h"
#include "regex/regex.h"

typedef struct {
    Pool *pool;
    int64_t work; /* The steps left in the budget, which bounds the time that validation takes. */
    struct CompiledPattern *patterns;
    size_t pattern_count;
} Validator;

/* The validation of one value against one schema. */
typedef struct {
    Validator *validator;
    const json_t *schema;
    const json_t *value;
    const Location *location;
    Validity *validity;
} Check;

/*
 * Record that the value is invalid, or that its validity is unknown. The message is put after the
 * value's path, as in "status.phase is not ...". Only the first of each sort is kept.
 */
void schema_invalid(const Check *check, const char *format, ...) PRINTF_LIKE(2);
void schema_uncertain(const Check *check, const char *format, ...) PRINTF_LIKE(2);
/* Take steps from the budget. Once it is spent, this records an uncertainty and returns false. */
bool schema_spend(const Check *check, size_t steps);
/* Check a size against a pair of keywords, such as minItems and maxItems. */
void schema_check_size(const Check *check, size_t size, const char *least, const char *most);

void schema_check_number(const Check *check);
void schema_check_string(const Check *check);
void schema_check_unique_items(const Check *check);
bool schema_is_whole(const json_t *number);
/* Whether the server acts on this value of "format". It ignores those it does not know. */
bool schema_knows_format(const char *name);

#endif
