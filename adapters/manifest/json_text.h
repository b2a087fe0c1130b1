/* Wraps jansson's parser to apply the readers' limits, with errors that never quote the input. */
#ifndef ADAPTERS_JSON_TEXT_H
#define ADAPTERS_JSON_TEXT_H

#include "manifest/json_scanner.h"

/* Parse an object or an array. On failure, return NULL and set `cause`. */
json_t *json_text_parse(const char *text, size_t length, RepeatedKeys repeats, const char **cause);
/* Serialize any value and scan the text. Returns false if it exceeds a limit of the scanner. */
bool json_text_outline(JsonScanner *scanner, const json_t *json);
/* kubectl passes numbers through JSON text, in which a whole float looks like an integer. */
json_t *json_text_number(double value);

#endif
