/* Encodes and decodes the text in kubeconfigs, URLs, headers and messages. */
#ifndef ADAPTERS_ENCODING_H
#define ADAPTERS_ENCODING_H

#include "support/support.h"

#include <time.h>

static inline bool is_given(const char *text)
{
    return text && *text;
}

bool has_control_character(const char *text);
/* Replace control characters with spaces, so that another program's text is safe to print. */
void make_printable(char *text);

void buffer_add_percent_encoded(Buffer *buffer, const char *text);
void buffer_add_base64(Buffer *buffer, const char *text);
/* Line breaks are skipped. NULL if the text is not base64. */
char *base64_decoded(const char *text);

/* RFC 3339, with any UTC offset. */
bool timestamp_parse(const char *text, time_t *moment);

#endif
