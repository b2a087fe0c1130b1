/* Reads an object's identity from the scanner's outline, without parsing the object. */
#ifndef ADAPTERS_OUTLINE_H
#define ADAPTERS_OUTLINE_H

#include "manifest/json_scanner.h"
#include "manifest/list_stream.h"

/* A value in a scanner's text. An absent one has no span, and every function here accepts it. */
typedef struct {
    const JsonScanner *scanner;
    const Span *span;
} Outline;

Outline outline_of(const JsonScanner *scanner);
/* As in the parser, the last of a repeated key wins. */
Outline outline_member(Outline object, const char *key);
bool outline_has_key_in_any_case(Outline object, const char *key);
/* The first byte of its text, which tells its type; 'n' for null and for an absent value. */
char outline_type(Outline value);
/* The caller frees it. It is "" for anything but a valid string. */
char *outline_string(Outline value) __attribute__((returns_nonnull));
/* NULL unless it is a whole, valid object or array. */
json_t *outline_parse(Outline value);

/* A raw object and the memory behind it, but for its text, which stays the scanner's. */
typedef struct {
    RawObject object;
    OwnerReference *owners;
    char **strings;
    size_t string_count;
} Identity;

Identity identity_read(const JsonScanner *scanner);
void identity_free(Identity *identity);

#endif
