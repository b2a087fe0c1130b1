/* Declares how the names and texts in an operator's objects are searched and compared. */
#ifndef SPECDRIFT_RECORDING_TEXTS_H
#define SPECDRIFT_RECORDING_TEXTS_H

#include "base/json.h"

/* The letters and digits of a name in lower case, so that image_tag and imageTag are alike. */
const char *plain_name(Pool *pool, const char *name);
/*
 * Whether one of these lower-case words, which end with NULL, is a whole word of the name. "Hash"
 * is one of configHash and CONFIG_HASH, but not of hashicorp.
 */
bool name_has_word(const char *name, const char *const *words);

/* A string as it is, any other value as JSON, and "" for NULL. */
const char *text_of_json(Pool *pool, const json_t *value);
/* The lines of a text, as an array of strings. */
json_t *lines_of(Pool *pool, const json_t *text);
/* Replaces each `old` in the strings and keys of a value. It gives a copy if it has to. */
json_t *replace_text(Pool *pool, const json_t *value, const char *old, const char *replacement);
/* The same for a caller that has no pool. It always gives a new copy, or NULL without memory. */
json_t *copy_replacing_text(const json_t *value, const char *old, const char *replacement);

typedef const json_t *(*PartChange)(const json_t *part, const json_t *counterpart, void *context);
/*
 * A copy of `value` in which `change` has replaced each part whose counterpart in `other` is a
 * text. The entries of lists are paired by name where they have one.
 */
json_t *with_parts_changed(Pool *pool, const json_t *value, const json_t *other, PartChange change,
                           void *context);

/*
 * Whether two values differ at most in their spacing, and in the order of whole lines or items. An
 * operator that walks a hash map writes those in any order. `key` is the values' own, or NULL.
 */
bool differs_only_in_order(Pool *pool, const json_t *a, const json_t *b, const char *key);

#endif
