/* jansson's parser, held to the readers' limits and kept from quoting its input. */
#ifndef ADAPTERS_JSON_TEXT_H
#define ADAPTERS_JSON_TEXT_H

#include "manifest/json_scanner.h"

/* An object or array. NULL, with the cause, on failure. */
json_t *json_text_parse(const char *text, size_t length, RepeatedKeys repeats, const char **cause);
/* Write any value as text and scan that. False if it is over one of the scanner's limits. */
bool json_text_outline(JsonScanner *scanner, const json_t *json);

#endif
