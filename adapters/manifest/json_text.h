/* jansson's parser, held to the readers' limits and kept from quoting its input. */
#ifndef ADAPTERS_JSON_TEXT_H
#define ADAPTERS_JSON_TEXT_H

#include "manifest/document.h"

/* An object or array. NULL, with the cause, on failure. */
json_t *json_text_parse(const char *text, size_t length, RepeatedKeys repeats, const char **cause);
/* Add any value to the buffer as compact text. */
void json_text_add(Buffer *text, const json_t *json);

#endif
