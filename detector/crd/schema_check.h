/* What the parts of validation share. */
#ifndef SPECDRIFT_SCHEMA_CHECK_H
#define SPECDRIFT_SCHEMA_CHECK_H

#include "crd/schema.h"
#include "regex/regex.h"

typedef struct {
    Pool *pool;
    int64_t work; /* The steps that are left. */
    struct CompiledPattern *patterns;
    size_t pattern_count;
} Validator;

/* One value against one schema. */
typedef struct {
    Validator *validator;
    const json_t *schema;
    const json_t *value;
    const Location *location;
    Validity *validity;
} Check;

/* Each takes the words that follow the value's path, and keeps only the first that it is told. */
void schema_refuse(const Check *check, const char *format, ...) PRINTF_LIKE(2);
void schema_doubt(const Check *check, const char *format, ...) PRINTF_LIKE(2);
/* Take steps from the budget. False, with a doubt, once it is spent. */
bool schema_spend(const Check *check, size_t steps);
/* Hold a size against two keywords such as minItems and maxItems. */
void schema_check_size(const Check *check, size_t size, const char *least, const char *most);

void schema_check_number(const Check *check);
void schema_check_string(const Check *check);
void schema_check_unique_items(const Check *check);
bool schema_is_whole(const json_t *number);
/* Whether the server acts on this value of "format". It ignores those it does not know. */
bool schema_knows_format(const char *name);

#endif
