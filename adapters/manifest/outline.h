/* Reads values from the top levels of scanned JSON text, without parsing the whole of it. */
#ifndef ADAPTERS_OUTLINE_H
#define ADAPTERS_OUTLINE_H

#include "manifest/json_scanner.h"
#include "manifest/list_stream.h"

/* A value in a scanner's text. An absent value has a NULL span; every function accepts that. */
typedef struct {
    const JsonScanner *scanner;
    const Span *span;
} Outline;

Outline outline_of(const JsonScanner *scanner);
/* Look up a key in an object. As in the parser, the last of a repeated key wins. */
Outline outline_member(Outline object, const char *key);
bool outline_has_key_in_any_case(Outline object, const char *key);
/* The first byte of the value, which tells its type. It is 'n' for null and for an absent value. */
char outline_type(Outline value);
/* A copy of the string, which the caller frees. It is "" if the value is not a valid string. */
char *outline_string(Outline value) __attribute__((returns_nonnull));
/* Parse the value. Returns NULL unless it is a complete and valid object or array. */
json_t *outline_parse(Outline value);

/* A RawObject with the memory for its names and owners. Its text still belongs to the scanner. */
typedef struct {
    RawObject object;
    OwnerReference *owners;
    char **strings;
    size_t string_count;
} ScannedObject;

ScannedObject scanned_object_read(const JsonScanner *scanner);
void scanned_object_free(ScannedObject *identity);

#endif
